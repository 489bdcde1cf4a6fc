from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from workbench.errors import USER_ERRORS, describe
from workbench.inputs import validated
from workbench.maps.base_maps import allow_base_map, base_map_of, sample_tiles, set_base_map
from workbench.maps.serializers import BaseMapInput
from workbench.projects.access import project_for
from workbench.projects.models import Role


def base_map(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if request.method == "POST":
        try:
            set_base_map(project=found, **validated(BaseMapInput, request.POST))
            return redirect("base-map", found.name)
        except USER_ERRORS as error:  # Shown here, so that a long address need not be typed again.
            messages.error(request, describe(error))

    chosen = base_map_of(found)
    samples = sample_tiles(chosen["url"]) if chosen else []
    context = {"project": found, "chosen": chosen, "form": request.POST or chosen, "samples": samples}
    return allow_base_map(render(request, "maps/base_map.html", context), found)
