from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from retrieval.captioning.lessons import CAPTIONER
from retrieval.learning.lessons import STUDENT
from workbench.catalog.showing import showing
from workbench.catalog.vector_sets import REENCODE
from workbench.errors import USER_ERRORS, describe
from workbench.inputs import validated
from workbench.jobs.durations import about
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.training.evaluating import EVALUATE, tests_of
from workbench.training.habits import trains_by_itself
from workbench.training.running import TRAIN, seconds_for
from workbench.training.serializers import TrainingInput
from workbench.training.suggesting import READ, suggest
from workbench.versions.switching import CATCH_UP

SUGGESTED = 10


def improve(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    versions = list(found.versions.order_by("-number"))
    finished = [one for one in versions if one.figures]
    jobs = list(found.jobs.filter(kind__in=[TRAIN, EVALUATE, CATCH_UP, REENCODE]).order_by("id"))
    context = {
        **{"project": found, "by_itself": trains_by_itself(found)},
        "versions": [one for one in finished if one.method not in (STUDENT, CAPTIONER)],
        "students": [one for one in finished if one.method == STUDENT],
        "unfinished": next((one for one in versions if not one.figures), None),
        "is_trained": any(version.in_use for version in versions),
        **{"jobs": jobs, "is_busy": any(job.is_active for job in jobs)},
        "tests": (tests := tests_of(found)),
        "evaluation": next((one for one in reversed(tests.values()) if "text_to_item" in one), None),
    }
    return render(request, "training/improve.html", context)


def duration(request: HttpRequest, project: str) -> HttpResponse:
    """A part of that page, which comes later since timing the encoder takes seconds."""
    found = project_for(request, project, Role.ADMIN)
    try:
        context = {"time": about(seconds_for(found, validated(TrainingInput, request.GET)))}
    except USER_ERRORS as error:
        context = {"lack": describe(error)}
    return render(request, "training/duration.html", context)


def item(request: HttpRequest, item: int) -> HttpResponse:
    with showing(request, item, Role.EXPERT) as found:
        context = {"project": found.project, "item": found, "job": found.project.jobs.filter(kind=READ).first()}
    return render(request, "training/item.html", context | suggest(item, SUGGESTED))
