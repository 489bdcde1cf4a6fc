"""Puts a version into use. Every method of training ends here."""

from django.db import transaction
from django.utils.translation import gettext_noop

from retrieval.wording import _
from workbench.catalog.models import GridSet, VectorSet
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.pairs.grids import fill_followed
from workbench.projects.changes import log_change
from workbench.projects.models import Project

CATCH_UP = "grids"


@transaction.atomic
def use_version(*, project: Project, number: int) -> Job | None:
    """Number 0 is the untrained search. Returns the job that reads the imagery which came while it was out of use."""
    vector_set = VectorSet.objects.select_for_update().filter(project=project).first()
    version = project.versions.filter(number=number, figures__isnull=False).select_related("grid_set").first()
    if number and not version:
        raise Refusal(_("This project has no model %(number)s.", number=number), status=404)

    project.versions.update(in_use=False)
    GridSet.objects.filter(vector_set__project=project).update(is_followed=False)
    if not (version and version.grid_set and vector_set):
        log_change(project.id, gettext_noop("Went back to the untrained search."))
        return None

    project.versions.filter(id=version.id).update(in_use=True)
    GridSet.objects.filter(id=version.grid_set.id).update(is_followed=True)
    log_change(project.id, gettext_noop("Put model %(number)s into use."), number=number)
    if version.grid_set.count == vector_set.count:
        return None
    return queue_job(project=project, kind=CATCH_UP, subject=vector_set.id, title=_("New imagery"))


def catching_up_step(job: Job, progress: Progress) -> bool:
    return fill_followed(VectorSet.objects.select_related("project").get(id=job.subject), progress)
