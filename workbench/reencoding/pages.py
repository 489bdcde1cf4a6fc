from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.reencoding.starting import REENCODE


def encoder(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    context = {"project": found, "job": found.jobs.filter(kind=REENCODE).first()}
    return render(request, "reencoding/encoder.html", context)
