from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from labeling.teaching import LATEST_ANSWERS
from workbench.annotation.queries import query_for
from workbench.inputs import validated
from workbench.projects.access import person_of
from workbench.projects.models import Role
from workbench.review.rulings import rule
from workbench.teaching.goals import set_goal
from workbench.teaching.lookup import bring_up_to_date, model_labels
from workbench.teaching.outcome import outcome_of
from workbench.teaching.serializers import CorrectionInput, GoalInput

LABELS_SHOWN = 48
FILTERS = {"matches": Q(match=True), "rejected": Q(match=False)}


@require_POST
def goal(request: HttpRequest, query: int) -> HttpResponse:
    set_goal(query_for(request, query, Role.EXPERT), **validated(GoalInput, request.POST))
    return redirect("overview", query)


def outcome(request: HttpRequest, query: int) -> HttpResponse:
    """A page that watches a job starts no other: while people vote, there would be no end of them."""
    found = query_for(request, query, Role.EXPERT)
    if "watch" not in request.GET:
        bring_up_to_date(found)

    context = {"query": found, "outcome": outcome_of(found), "latest": LATEST_ANSWERS}
    return render(request, "teaching/outcome.html", context)


def labels(request: HttpRequest, query: int) -> HttpResponse:
    found, shown = query_for(request, query, Role.EXPERT), request.GET.get("show", "")
    is_current = bring_up_to_date(found)

    rows = model_labels(found).filter(FILTERS.get(shown, Q())).order_by("sureness", "item_id")
    page = Paginator(rows.prefetch_related("item__chip__scene"), LABELS_SHOWN).get_page(request.GET.get("page"))
    context = {"project": found.project, "query": found, "page": page, "is_current": is_current}
    return render(request, "teaching/labels.html", {**context, "shown": shown if shown in FILTERS else ""})


@require_POST
def correct(request: HttpRequest, query: int) -> HttpResponse:
    """Draws one card again. The ruling changes the order of the rest, which must not move under the pointer."""
    found, given = query_for(request, query, Role.EXPERT), validated(CorrectionInput, request.POST)
    rule(query=found, expert=person_of(request), **given)

    ruled = found.tallies.get(item=given["item"])
    return render(request, "teaching/card.html", {"query": found, "label": ruled, "is_ruled": True})
