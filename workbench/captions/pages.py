from typing import Any

from django.contrib import messages
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from workbench.captions.listing import caption_for, captions_in, counts_by_state
from workbench.captions.models import Caption, Plan, Revision
from workbench.captions.plans import set_plan, undescribed
from workbench.captions.serializers import LANGUAGE_TAG, CaptionFilterInput, PlanInput
from workbench.captions.summaries import summaries_of
from workbench.inputs import validated
from workbench.paging import newest_first
from workbench.projects.access import project_for
from workbench.projects.models import Role

CAPTIONS_SHOWN = 24


def describe(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ANNOTATOR)
    return render(request, "captions/describe.html", {"project": found, "plan": Plan.of(found)})


def captions(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    asked, plan = validated(CaptionFilterInput, request.GET), Plan.of(found)

    context: dict[str, Any] = {
        "project": found,
        "page": newest_first(request, _with_revisions(captions_in(found, **asked)), CAPTIONS_SHOWN),
        "asked": asked,
        "is_filtered": any(asked.values()),
        "states": counts_by_state(found.id),
        "left": undescribed(plan).count(),
        "plan": plan,
        "queries": found.queries.filter(replaced_by=None).order_by("-id"),
        "language_tag": LANGUAGE_TAG,
    }
    return render(request, "captions/captions.html", context)


def caption(request: HttpRequest, caption: int) -> HttpResponse:
    """One row of the list and the counts above it, drawn again after a change."""
    found = _with_revisions(Caption.objects.all()).get(id=caption_for(request, caption, Role.EXPERT).id)
    context = {"caption": found, "states": counts_by_state(found.project_id), "language_tag": LANGUAGE_TAG}
    return render(request, "captions/changed.html", context)


def summary(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    return render(request, "captions/summary.html", {"project": found, "summaries": summaries_of(found)})


@require_POST
def plan(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    scope, _colon, query = request.POST.get("describe", "").partition(":")
    asked = {"scope": scope, "query": query or None, "guideline": request.POST.get("guideline", "")}

    set_plan(found, **validated(PlanInput, asked))
    messages.success(request, _("The queue now follows your choice."))
    return redirect("captions", found.name)


def _with_revisions(captions: QuerySet[Caption]) -> QuerySet[Caption]:
    return captions.prefetch_related(Prefetch("revisions", Revision.objects.select_related("author")))
