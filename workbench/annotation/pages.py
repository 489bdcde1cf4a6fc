from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from workbench.annotation.models import Verdict
from workbench.annotation.queries import query_for, same_or_new_query, set_guideline
from workbench.annotation.serializers import GuidelineInput, QueryInput
from workbench.inputs import validated
from workbench.paging import newest_first
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Role
from workbench.search.addresses import asked_in

ANSWERS = (Verdict.YES, Verdict.NO, Verdict.UNSURE, Verdict.UNUSABLE)


@require_POST
def label_these(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    asked = validated(QueryInput, asked_in(request.POST))
    query = same_or_new_query(project=found, author=person_of(request), **asked)
    return redirect("label", query.id)


def label(request: HttpRequest, query: int) -> HttpResponse:
    found = query_for(request, query, Role.ANNOTATOR)
    examples = {kind: getattr(found, kind).select_related("chip__scene") for kind in ("like", "unlike")}
    return render(request, "annotation/label.html", {"project": found.project, "query": found, **examples})


@require_POST
def guideline(request: HttpRequest, query: int) -> HttpResponse:
    found = query_for(request, query, Role.EXPERT)
    set_guideline(found, **validated(GuidelineInput, request.POST))
    messages.success(request, "The guideline is saved.")
    return redirect("label", found.id)


def history(request: HttpRequest, query: int) -> HttpResponse:
    found = query_for(request, query, Role.ANNOTATOR)
    shown = [verdict for verdict in ANSWERS if request.GET.get("show") == verdict] or ANSWERS

    tasks = found.tasks.filter(person=person_of(request), verdict__in=shown).select_related("item__chip__scene")
    context = {"project": found.project, "query": found, "page": newest_first(request, tasks), "answers": ANSWERS}
    return render(request, "annotation/history.html", context)
