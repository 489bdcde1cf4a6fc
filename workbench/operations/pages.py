from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_lazy

from workbench.jobs.models import ACTIVE, State
from workbench.operations import health
from workbench.operations.deleting import delete_project, loss_of
from workbench.projects.access import project_for, require_owner
from workbench.projects.models import Role

SERVICES = {"database": gettext_lazy("Database"), "broker": gettext_lazy("Broker"), "storage": gettext_lazy("Storage")}


def status(request: HttpRequest) -> HttpResponse:
    require_owner(request)
    context = {
        "services": {SERVICES[name]: is_up for name, is_up in health.services().items()},
        **{"queues": health.queues(), "workers": health.workers()},
        **{"active": health.jobs_in(*ACTIVE), "failed": health.jobs_in(State.FAILED)},
    }
    return render(request, "operations/status.html", context)


def delete(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if request.method != "POST":
        return render(request, "operations/delete.html", {"project": found, "loss": loss_of(found)})

    delete_project(found, confirm=request.POST.get("confirm", "").strip())
    messages.success(request, gettext("The project %(name)s is deleted.") % {"name": found.name})
    return redirect("projects")
