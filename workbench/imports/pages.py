from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext

from retrieval.tables.dates import ORDERS
from retrieval.tables.formats import SUFFIXES
from retrieval.tables.numbers import MARKS
from retrieval.wording import unpacked
from workbench.imports.serializers import ImportInput, OptionsInput
from workbench.imports.uploads import import_for, run_again, start_import
from workbench.inputs import validated
from workbench.paging import newest_first
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Role


def imports(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if request.method == "POST":
        asked = validated(ImportInput, {**request.POST.dict(), "file": request.FILES.getlist("file"), "dry_run": True})
        return redirect("import", start_import(project=found, author=person_of(request), **asked).id)

    context = {
        "project": found,
        "page": newest_first(request, found.imports.select_related("job", "author")),
        "accepted": ",".join(filter(None, SUFFIXES)),
        "has_folders": "/" in (found.items.values_list("name", flat=True).first() or ""),
    }
    return render(request, "imports/imports.html", context)


def one_import(request: HttpRequest, upload: int) -> HttpResponse:
    found = import_for(request, upload)
    if request.method == "POST":
        # The button that imports has no options of its own, so that it does just what the dry run showed.
        run_again(found, validated(OptionsInput, request.POST) if "dry_run" in request.POST else {"dry_run": False})
        return redirect("import", found.id)

    context = {"project": found.project, "upload": found, "report": unpacked(found.report, gettext)}
    context |= {"orders": ORDERS, "marks": MARKS}
    return render(request, "imports/import.html", context)
