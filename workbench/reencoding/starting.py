"""Starts a change of encoder, or calls one off."""

from django.db import transaction
from django.utils.translation import gettext_noop

from retrieval.encoders import find_checkpoint
from retrieval.wording import _
from workbench import storage
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_files import places_of
from workbench.catalog.vector_sets import own_grids, vector_set_of
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.queueing import queue_job
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.projects.projects import encoder_name
from workbench.reencoding.models import Reencoding

REENCODE = "reencode"


def change_encoder(*, project: Project, encoder: str) -> Job:
    """Naming the same one again goes on after a cancel or a failure."""
    name = encoder_name(encoder)
    checkpoint, vector_set = find_checkpoint(name), vector_set_of(project)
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
