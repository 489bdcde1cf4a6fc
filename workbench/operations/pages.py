from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext

from workbench.operations.deleting import delete_project, loss_of
from workbench.projects.access import project_for
from workbench.projects.models import Role


def delete(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if request.method != "POST":
        return render(request, "operations/delete.html", {"project": found, "loss": loss_of(found)})

    delete_project(found, confirm=request.POST.get("confirm", "").strip())
    messages.success(request, gettext("The project %(name)s is deleted.") % {"name": found.name})
    return redirect("projects")
