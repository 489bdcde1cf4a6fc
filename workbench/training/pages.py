from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from workbench.inputs import validated
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.training.evaluating import EVALUATE
from workbench.training.importing import import_captions
from workbench.training.models import Evaluation
from workbench.training.running import TRAIN
from workbench.training.serializers import CaptionImportInput

NAMES_SHOWN = 5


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


@require_POST
def import_file(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    done = import_captions(project=found, **validated(CaptionImportInput, request.FILES))

    messages.success(request, gettext("New captions: %(captions)s, for %(items)s images.") % vars(done))
    if done.unmatched:
        details = {"count": len(done.unmatched), "names": ", ".join(name[:80] for name in done.unmatched[:NAMES_SHOWN])}
        messages.warning(request, gettext("Names that fit no image: %(count)s, such as %(names)s.") % details)
    return redirect("improve", found.name)
