"""Puts a version into use. Every method of training ends here."""

from collections.abc import Iterable
from functools import partial

from django.db import transaction
from django.utils.translation import gettext_noop

from retrieval.captioning.lessons import CAPTIONER
from retrieval.encoders.encoder import forget
from retrieval.learning.lessons import STUDENT
from retrieval.wording import _
from workbench.catalog.models import GridSet, VectorSet
from workbench.catalog.remote_encoders import IN_THE_HOME
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.pairs.grids import fill_followed
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.versions.lookup import version_in_use, version_numbered
from workbench.versions.models import Version
from workbench.versions.vectors import drop_old_files, fill

CATCH_UP = "grids"


@transaction.atomic
def use_version(*, project: Project, number: int) -> Job | None:
    """Number 0 is the untrained search. Returns the job that reads the imagery which came while it was out of use."""
    vector_set = VectorSet.objects.select_for_update().filter(project=project).first()
    version = version_numbered(project, number) if number else None
    if version and version.method == STUDENT:
        raise Refusal(_("Model %(number)s is a student. Make it the project’s encoder.", number=number), status=409)
    if version and version.method == CAPTIONER:
        raise Refusal(_("Model %(number)s writes captions, and does not search.", number=number), status=409)

    project.versions.update(in_use=False)
    GridSet.objects.filter(vector_set__project=project).update(is_followed=False)
    if not (version and vector_set):
        log_change(project.id, gettext_noop("Went back to the untrained search."))
        return None

    project.versions.filter(id=version.id).update(in_use=True)
    GridSet.objects.filter(id=version.grid_set_id or 0).update(is_followed=True)
    log_change(project.id, gettext_noop("Put model %(number)s into use."), number=number)
    return catch_up(project)


def catch_up(project: Project) -> Job | None:
    """Until the job is done, the imagery that the model has not read keeps its untrained score."""
    version = version_in_use(project.id)
    if version is None or (version.grid_set or version).count == version.project.vector_set.count:
        return None
    return queue_job(project=project, kind=CATCH_UP, subject=version.project.vector_set.id, title=_("New imagery"))


def catching_up_step(job: Job, progress: Progress) -> bool:
    vector_set = VectorSet.objects.select_related("project").get(id=job.subject)
    if vector_set.project.of_pairs:
        return fill_followed(vector_set, progress)

    drop_old_files(job.project_id)
    version = version_in_use(job.project_id)
    return version is None or fill(vector_set, version, progress)


def forget_encoders(versions: Iterable[Version]) -> None:
    """For versions that are being deleted. Their encoders' conversions are outside the home."""
    for version in versions:
        if version.text_backbone.startswith(IN_THE_HOME):
            transaction.on_commit(partial(forget, version.text_backbone_version), robust=True)
