from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from retrieval.captioning.asking import FOR_IMAGES, FOR_PAIRS
from workbench.captioning.api import choice_for
from workbench.captioning.briefs import instructions_of, set_instructions
from workbench.captioning.choices import offered
from workbench.captioning.endpoints import remove_endpoint
from workbench.captioning.forecasts import forecast_of, money
from workbench.captioning.models import Endpoint, Key
from workbench.captioning.runs import standings
from workbench.captioning.serializers import ForecastInput, InstructionsInput
from workbench.errors import USER_ERRORS, describe
from workbench.inputs import validated
from workbench.jobs.models import ACTIVE
from workbench.projects.access import project_for, require_owner
from workbench.projects.models import Role
from workbench.wording import translated

RUNS_SHOWN, MISSES_SHOWN = 10, 5


def captioning(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    runs = [
        {"run": one.run, "job": one.job, "cost": money(one.run.cost), "cap": one.run.cap and money(one.run.cap)}
        | {"misses": one.run.missed and one.run.misses.select_related("item")[:MISSES_SHOWN]}
        for one in standings(found.runs.order_by("-id")[:RUNS_SHOWN])
    ]
    context = {"project": found, "choices": offered(found), "instructions": instructions_of(found), "runs": runs}
    is_busy = found.jobs.filter(state__in=ACTIVE).exists()
    is_usual = context["instructions"] in (FOR_PAIRS, FOR_IMAGES)
    return render(request, "captioning/captioning.html", context | {"is_busy": is_busy, "is_usual": is_usual})


def forecast(request: HttpRequest, project: str) -> HttpResponse:
    """A part of that page, which follows its form."""
    found = project_for(request, project, Role.ADMIN)
    context: dict[str, Any]
    try:
        asked = validated(ForecastInput, request.GET)
        foreseen = forecast_of(found, choice_for(request, found, asked["model"]), asked["sample"])
        context = {"forecast": foreseen, "notice": translated(foreseen.notice)}
    except USER_ERRORS as error:
        context = {"notice": describe(error)}
    return render(request, "captioning/forecast.html", context)


@require_POST
def instructions(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    set_instructions(found, **validated(InstructionsInput, request.POST))
    messages.success(request, gettext("The next run follows these instructions."))
    return redirect("captioning", found.name)


def endpoints(request: HttpRequest) -> HttpResponse:
    require_owner(request)
    context = {
        "endpoints": Endpoint.objects.order_by("name"),
        "with_keys": set(Key.objects.values_list("pk", flat=True)),
    }
    return render(request, "captioning/endpoints.html", context)


@require_POST
def remove(request: HttpRequest, endpoint: int) -> HttpResponse:
    require_owner(request)
    remove_endpoint(get_object_or_404(Endpoint, id=endpoint))
    return redirect("endpoints")
