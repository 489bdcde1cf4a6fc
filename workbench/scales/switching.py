"""Switches a project's other scales on and off, and queues the job that encodes them."""

from collections.abc import Collection

from django.db import transaction
from django.utils.translation import gettext_noop

from retrieval.scales import CONTEXT, WINDOWS
from retrieval.wording import _
from workbench.catalog.vector_sets import vector_set_of
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.queueing import cancel, queue_job
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.scales.models import ScaleSet

ENCODE_SCALES = "scales"
LOGGED = {  # by whether context is on, and windows
    (True, True): gettext_noop("Set the other scales to context and windows."),
    (True, False): gettext_noop("Set the other scales to context."),
    (False, True): gettext_noop("Set the other scales to windows."),
    (False, False): gettext_noop("Set the other scales to none."),
}


def set_scales(*, project: Project, on: Collection[str]) -> Job | None:
    """The scales that are not named go off. Naming the same again goes on after a cancel or a failure."""
    if on and project.of_pairs:
        raise Refusal(_("Other scales are for single images, and this project has pairs."), status=409)

    vector_set = vector_set_of(project)
    with transaction.atomic():
        vector_set.scale_sets.exclude(name__in=on).update(is_on=False)
        log_change(project.id, LOGGED[CONTEXT.name in on, WINDOWS.name in on])
        for name in on:
            ScaleSet.objects.update_or_create(vector_set=vector_set, name=name, defaults={"is_on": True})

        if not on and (job := job_of(project)):
            cancel(job)
        return catch_up(project)


def catch_up(project: Project) -> Job | None:
    """Queues the job if any scale is on."""
    in_use = ScaleSet.objects.filter(vector_set__project=project, is_on=True).first()
    if in_use is None:
        return None
    return queue_job(project=project, kind=ENCODE_SCALES, subject=in_use.vector_set_id, title=_("Scales"))


def job_of(project: Project) -> Job | None:
    return project.jobs.filter(kind=ENCODE_SCALES).first()
