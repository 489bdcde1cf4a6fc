"""Starts a change of encoder, or calls one off."""

from django.db import transaction
from django.utils.translation import gettext_noop

from retrieval.encoders import find_checkpoint
from retrieval.encoders.checkpoints import base_of
from retrieval.learning.lessons import STUDENT
from retrieval.wording import _
from workbench import storage
from workbench.catalog.models import VectorSet
from workbench.catalog.remote_encoders import located
from workbench.catalog.vector_files import places_of
from workbench.catalog.vector_sets import REENCODE, checkpoint_of, own_grids, vector_set_of
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.queueing import queue_job
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.projects.projects import encoder_name
from workbench.reencoding.models import Reencoding


def change_encoder(*, project: Project, encoder: str) -> Job:
    """Naming the same one again goes on after a cancel or a failure."""
    return _change_to(project, encoder_name(encoder))


def use_student(*, project: Project, student: int) -> Job:
    """By its number. 0 goes back to the teacher of the one in use."""
    if not student:
        return _change_to(project, base_of(checkpoint_of(vector_set_of(project))).name)

    version = project.versions.filter(number=student, method=STUDENT, figures__isnull=False).first()
    if version is None:
        raise Refusal(_("This project has no student %(number)s.", number=student), status=404)
    return _change_to(project, version.encoder_name)


def _change_to(project: Project, name: str) -> Job:
    checkpoint, vector_set = find_checkpoint(located(name)), vector_set_of(project)
    if checkpoint.version == vector_set.model_version:
        raise Refusal(_("The project has this encoder already."), status=409)

    with transaction.atomic():
        VectorSet.objects.select_for_update().get(id=vector_set.id)
        for other in Reencoding.objects.filter(vector_set=vector_set).exclude(model_version=checkpoint.version):
            discard(other)

        side = own_grids(vector_set).side if project.of_pairs else None
        made = {"encoder": name, "model_version": checkpoint.version, "dimensions": checkpoint.dimensions}
        Reencoding.objects.get_or_create(vector_set=vector_set, defaults={**made, "grid_side": side})
        log_change(project.id, gettext_noop("Began to change the encoder to %(model)s."), model=name)
        return queue_job(project=project, kind=REENCODE, subject=vector_set.id, title=_("Changing the encoder"))


def discard(reencoding: Reencoding) -> None:
    places = [*places_of(reencoding.file), *places_of(reencoding.grid_file)]
    reencoding.delete()
    transaction.on_commit(lambda: storage.remove(*places), robust=True)
