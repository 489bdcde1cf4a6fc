from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from workbench.annotation.progress import with_team_counts
from workbench.annotation.queries import query_for
from workbench.paging import newest_first
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.review.disputes import open_disputes, votes_on
from workbench.review.unusable import unusable_items, with_votes

DISPUTES_SHOWN = 24
FILTERS = {
    "matches": Q(match=True),
    "rejected": Q(match=False),
    "disputed": Q(disputed=True),
    "waiting": Q(match=None, disputed=False, item__unusable=False),
    "ruled": Q(ruling__isnull=False),
}


def review(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    disputes = list(open_disputes(found).order_by("query_id", "id")[:DISPUTES_SHOWN])
    votes = votes_on(disputes)

    queries = list(with_team_counts(found).order_by("-id"))
    context = {
        "project": found,
        "rows": [(dispute, votes[dispute.id]) for dispute in disputes],
        "open": open_disputes(found).count(),
        "queries": queries,
    }
    return render(request, "review/review.html", context)


def labels(request: HttpRequest, query: int) -> HttpResponse:
    found = query_for(request, query, Role.EXPERT)
    tallies = found.tallies.filter(FILTERS.get(request.GET.get("show", ""), Q()))

    page = newest_first(request, tallies.select_related("item__chip__scene"))
    votes = votes_on(page.rows)
    rows = [(tally, votes[tally.id]) for tally in page.rows]
    context = {"project": found.project, "query": found, "page": page, "rows": rows, "filters": FILTERS}
    return render(request, "review/labels.html", context)


def unusable(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    items = unusable_items(found)
    page = newest_first(request, items)
    context = {"project": found, "page": page, "rows": with_votes(page.rows), "count": items.count()}
    return render(request, "review/unusable.html", context)
