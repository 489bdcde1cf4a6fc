from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from workbench.catalog.status import ingest_status
from workbench.inputs import validated
from workbench.paging import newest_first
from workbench.pairs.couples import unmatched_rows
from workbench.pairs.serializers import PairsInput
from workbench.pairs.switching import may_switch, set_pairs
from workbench.pairs.unmatched import unmatched_files
from workbench.projects.access import project_for
from workbench.projects.models import Role

ROWS_SHOWN = 100


def pairs(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if request.method == "POST":
        given = validated(PairsInput, {**request.POST.dict(), **request.FILES.dict()})
        if "forget" in request.POST:
            given["rows"] = []
        set_pairs(project=found, **given)
        return redirect("pairs", found.name)

    rows = unmatched_rows(found)
    context = {
        **{"project": found, "status": ingest_status(found), "may_switch": may_switch(found)},
        **{"table_rows": found.listed_pairs.count(), "rows": rows[:ROWS_SHOWN], "rows_count": len(rows)},
        **{"page": newest_first(request, unmatched_files(found), ROWS_SHOWN), "count": unmatched_files(found).count()},
    }
    return render(request, "pairs/pairs.html", context)
