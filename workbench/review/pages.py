from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from workbench.annotation.progress import with_team_counts
from workbench.annotation.queries import query_for
from workbench.inputs import validated
from workbench.paging import newest_first
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Role
from workbench.review.cases import next_cases
from workbench.review.disputes import votes_on
from workbench.review.feedback import mark_read, rulings_against
from workbench.review.flags import own_flags
from workbench.review.rulings import notes_on
from workbench.review.serializers import MAX_NOTE, DocketInput
from workbench.review.unusable import unusable_items, with_votes

FILTERS = {
    "matches": Q(match=True),
    "rejected": Q(match=False),
    "disputed": Q(disputed=True),
    "waiting": Q(match=None, disputed=False, item__unusable=False),
    "ruled": Q(ruling__isnull=False),
    "example": Q(guideline_example__isnull=False),
}


def review(request: HttpRequest, project: str) -> HttpResponse:
    context = _docket(request, project)
    queries = with_team_counts(context["project"]).filter(replaced_by=None).order_by("-id")
    return render(request, "review/review.html", {**context, "queries": queries})


def more_cases(request: HttpRequest, project: str) -> HttpResponse:
    return render(request, "review/cases.html", _docket(request, project))


def labels(request: HttpRequest, query: int) -> HttpResponse:
    found = query_for(request, query, Role.EXPERT)
    which = FILTERS.get(request.GET.get("show", ""), Q())

    page = newest_first(request, found.tallies.filter(which).select_related("item__chip__scene", "guideline_example"))
    votes, notes = votes_on(page.rows), notes_on(page.rows)
    context = {
        **{"project": found.project, "query": found, "page": page, "max_note": MAX_NOTE},
        "rows": [(tally, votes[tally.id], notes.get(tally.id, "")) for tally in page.rows],
        "filters": FILTERS,
    }
    return render(request, "review/labels.html", context)


def against_me(request: HttpRequest, project: str) -> HttpResponse:
    found, person = project_for(request, project, Role.ANNOTATOR), person_of(request)
    if request.GET.get("show") == "flags":
        page = newest_first(request, own_flags(found, person))
        return render(request, "review/my_flags.html", {"project": found, "page": page})

    page = newest_first(request, rulings_against(found, person))
    mark_read(found, person, rulings=[ruling.id for ruling in page.rows])
    return render(request, "review/against_me.html", {"project": found, "page": page})


def unusable(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    items = unusable_items(found)
    page = newest_first(request, items)
    context = {"project": found, "page": page, "rows": with_votes(page.rows), "count": items.count()}
    return render(request, "review/unusable.html", context)


def _docket(request: HttpRequest, project: str) -> dict[str, Any]:
    found, asked = project_for(request, project, Role.EXPERT), validated(DocketInput, request.GET)
    return {"project": found, "docket": next_cases(found, **asked), "asked": asked, "max_note": MAX_NOTE}
