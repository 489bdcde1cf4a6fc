from dataclasses import dataclass

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from workbench.annotation.models import ClassSet, Label, Query, Verdict
from workbench.classes.decisions import KEYS, NONE, answered_tasks, decisions_on
from workbench.classes.members import class_set_for, class_sets_of, classes_of
from workbench.classes.merging import MERGE
from workbench.classes.serializers import ClassSetInput
from workbench.classes.sets import create_class_set, dissolve, free_queries
from workbench.errors import USER_ERRORS, describe, status_of
from workbench.inputs import validated
from workbench.jobs.models import ACTIVE
from workbench.paging import newest_first
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Project, Role


@dataclass(frozen=True)
class Choice:
    value: str
    label: str
    tone: str = ""  # the class that colours its button


def class_sets(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    if request.method != "POST":
        return _show_sets(request, found)

    asked = {name: value for name in ("name", "goal", "overlap") if (value := request.POST.get(name))}
    texts = [line for line in request.POST.get("texts", "").splitlines() if line.strip()]
    try:
        checked = validated(ClassSetInput, {**asked, "texts": texts, "queries": request.POST.getlist("queries")})
        made = create_class_set(project=found, author=person_of(request), **checked)
    except USER_ERRORS as refusal:
        messages.error(request, describe(refusal))
        return _show_sets(request, found, status=status_of(refusal))  # with all that was typed
    return redirect("label-classes", made.id)


@require_POST
def dissolve_set(request: HttpRequest, class_set: int) -> HttpResponse:
    found = class_set_for(request, class_set, Role.EXPERT)
    dissolve(found)
    messages.success(request, _("The set is dissolved. Its queries keep their labels."))
    return redirect("class-sets", found.project.name)


def label(request: HttpRequest, class_set: int) -> HttpResponse:
    found = class_set_for(request, class_set, Role.ANNOTATOR)
    if not (classes := classes_of(found)):
        return _dissolved(request, found)

    context = {"project": found.project, "class_set": found, "classes": classes, "query": classes[0]}
    return render(request, "classes/label.html", context)


def history(request: HttpRequest, class_set: int) -> HttpResponse:
    found, person = class_set_for(request, class_set, Role.ANNOTATOR), person_of(request)
    if not (classes := classes_of(found)):
        return _dissolved(request, found)

    answers = _answers(classes)
    shown = next((answer.value for answer in answers if request.GET.get("show") == answer.value), "")
    page = newest_first(request, answered_tasks(classes, person, shown).select_related("item__chip__scene"))

    context = {"project": found.project, "class_set": found, "page": page, "answers": answers, "shown": shown}
    return render(request, "classes/history.html", {**context, "decisions": decisions_on(classes, person, page.rows)})


def _show_sets(request: HttpRequest, project: Project, status: int = 200) -> HttpResponse:
    matches = Label.objects.filter(query__class_set__project=project, match=True)
    counts = dict(matches.values_list("query").annotate(Count("id")))
    jobs = {job.subject: job for job in project.jobs.filter(kind=MERGE, state__in=ACTIVE)}

    rows = [
        (one, [(query, counts.get(query.id, 0)) for query in classes_of(one)], jobs.get(one.id))
        for one in class_sets_of(project).order_by("-id")
    ]
    context = {
        "project": project,
        "rows": rows,
        "free": free_queries(project),
        "ticked": request.POST.getlist("queries"),
    }
    return render(request, "classes/sets.html", context, status=status)


def _answers(classes: list[Query]) -> list[Choice]:
    numbered = [Choice(key, f"{key} {query.text}", "chosen") for key, query in zip(KEYS, classes, strict=False)]
    others = [Choice(verdict.value, str(verdict.label)) for verdict in (Verdict.UNSURE, Verdict.UNUSABLE)]
    return [*numbered, Choice(NONE, _("None of them"), "no"), *others]


def _dissolved(request: HttpRequest, class_set: ClassSet) -> HttpResponse:
    messages.info(request, _("That class set was dissolved. Its queries are labelled one by one."))
    return redirect("queries", class_set.project.name)
