from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from workbench.annotation.models import Verdict
from workbench.annotation.openness import is_open_to
from workbench.annotation.queries import query_for, same_or_new_query
from workbench.annotation.serializers import QueryInput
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
    if not is_open_to(query, person_of(request)):
        messages.info(request, gettext("This query exists already, and gives you no images now. Change that here."))
    elif asked["goal"] != query.goal and "goal" in request.POST:
        messages.info(request, gettext("This query exists already, with another goal. Change its goal here."))
    else:
        return redirect("label", query.id)
    return redirect("overview", query.id)


def label(request: HttpRequest, query: int) -> HttpResponse:
    found = query_for(request, query, Role.ANNOTATOR)
    if found.class_set_id:
        return redirect(reverse("label-classes", args=[found.class_set_id], query=request.GET))
    return render(request, "annotation/label.html", {"project": found.project, "query": found})


def history(request: HttpRequest, query: int) -> HttpResponse:
    found = query_for(request, query, Role.ANNOTATOR)
    shown = [verdict for verdict in ANSWERS if request.GET.get("show") == verdict] or ANSWERS

    tasks = found.tasks.filter(person=person_of(request), verdict__in=shown).select_related("item__chip__scene")
    context = {"project": found.project, "query": found, "page": newest_first(request, tasks), "answers": ANSWERS}
    return render(request, "annotation/history.html", context)
