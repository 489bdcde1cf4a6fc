from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.training.evaluating import EVALUATE
from workbench.training.models import Evaluation
from workbench.training.running import TRAIN


def improve(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    versions = list(found.versions.filter(figures__isnull=False).order_by("-number"))
    jobs = list(found.jobs.filter(kind__in=[TRAIN, EVALUATE]).order_by("id"))
    context = {
        **{"project": found, "versions": versions, "is_trained": any(version.in_use for version in versions)},
        **{"jobs": jobs, "is_busy": any(job.is_active for job in jobs)},
        "evaluation": Evaluation.objects.filter(project=found).first(),
    }
    return render(request, "training/improve.html", context)
