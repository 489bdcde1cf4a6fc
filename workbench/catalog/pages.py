from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from retrieval.imagery.rendering import Rendering
from workbench.catalog.addresses import allow, allowed_prefixes, forbid
from workbench.catalog.addresses_api import AddressInput
from workbench.catalog.archives import INGEST, checked_path, clouded_chips, project_around, skipped_files, start_ingest
from workbench.catalog.demo import start_demo
from workbench.catalog.models import Archive, Cutting
from workbench.catalog.rasters_api import CuttingInput
from workbench.catalog.redoing import set_cutting
from workbench.catalog.serializers import NewProjectInput
from workbench.catalog.status import ingest_status
from workbench.inputs import validated
from workbench.jobs.models import State
from workbench.paging import newest_first
from workbench.projects.access import project_for, require, require_owner
from workbench.projects.models import Role
from workbench.projects.projects import create_project

PREVIEW_PLACES = ("0.2", "0.4", "0.6", "0.8")


def imagery(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    context = {
        "project": found,
        "status": ingest_status(found),
        "jobs": found.jobs.filter(kind=INGEST).order_by("-id"),
        "skipped": skipped_files(found).count(),
        "clouded": clouded_chips(found),
        "page": newest_first(request, found.items.filter(retired=False).select_related("chip__scene")),
    }
    return render(request, "catalog/imagery.html", context)


def status(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    return render(request, "catalog/status.html", {"project": found, "status": ingest_status(found)})


def skipped(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    context = {"project": found, "page": newest_first(request, skipped_files(found), 200)}
    return render(request, "catalog/skipped.html", context)


def rasters(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if request.method == "POST":
        set_cutting(project=found, **validated(CuttingInput, request.POST))
        return redirect("imagery", found.name)

    in_use = found.sensors.filter(scenes__chips__items__retired=False).distinct().order_by("name")
    context = {
        "project": found,
        "cutting": Cutting.of(found),
        "clouded": clouded_chips(found),
        "fields": found.outlines.count(),
        "units": Cutting.Unit.values,
        "sensors": [(sensor, _channels(sensor.colours)) for sensor in in_use],
        "places": PREVIEW_PLACES,
    }
    return render(request, "catalog/rasters.html", context)


def _channels(rendering: Rendering) -> list[tuple[str, str, float, float]]:
    titles = [gettext("Grey")] if len(rendering.bands) == 1 else [gettext("Red"), gettext("Green"), gettext("Blue")]
    return list(zip(titles, rendering.bands, rendering.low, rendering.high, strict=True))


def addresses(request: HttpRequest) -> HttpResponse:
    require_owner(request)
    if request.method == "POST":
        (forbid if "remove" in request.POST else allow)(**validated(AddressInput, request.POST))
        return redirect("addresses")
    return render(request, "catalog/addresses.html", {"prefixes": allowed_prefixes()})


@require_POST
def new_project(request: HttpRequest) -> HttpResponse:
    require_owner(request)
    given = validated(NewProjectInput, request.POST)
    path = checked_path(given.pop("path"))

    project = create_project(**given) if given["name"] else project_around(path, encoder=given["encoder"])
    start_ingest(project=project, path=path)
    return redirect("imagery", project.name)


@require_POST
def demo(request: HttpRequest) -> HttpResponse:
    require_owner(request)
    return redirect("search", start_demo().name)


@require_POST
def ingest_again(request: HttpRequest, archive: int) -> HttpResponse:
    """Goes on after a cancel, and picks up new files. An admin may: the owner has already chosen the folder."""
    found = get_object_or_404(Archive, id=archive)
    require(request, found.project_id, Role.ADMIN)

    earlier = found.project.jobs.get(kind=INGEST, subject=found.id)
    vectors = earlier.options.get("vectors") if earlier.state == State.CANCELLED else None
    start_ingest(project=found.project, path=found.location, vectors=Path(vectors) if vectors else None)
    return redirect("imagery", found.project.name)
