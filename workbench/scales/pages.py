from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from workbench.inputs import validated
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.scales.costs import costs_of
from workbench.scales.serializers import ScalesInput
from workbench.scales.switching import job_of, set_scales


def scales(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if request.method == "POST":
        set_scales(project=found, **validated(ScalesInput, {"on": request.POST.getlist("on")}))
        return redirect("scales", found.name)

    job, costs = job_of(found), costs_of(found)
    context = {
        "project": found,
        "job": job,
        "costs": costs if any(cost.chips for cost in costs) else [],
        "on": [cost.scale_set.name for cost in costs if cost.scale_set.is_on],
        "is_behind": any(cost.scale_set.is_on and cost.chips_left for cost in costs),
        # Timing the encoder takes seconds, so the page comes first and then asks for itself again.
        "is_timed": "HX-Request" in request.headers,
    }
    return render(request, "scales/scales.html", context)
