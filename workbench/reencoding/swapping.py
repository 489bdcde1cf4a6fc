"""Puts a project's new vectors in the place of its old ones, in one transaction. Items and labels stay as they are."""

import io
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_noop
from PIL import Image

from retrieval.captioning.lessons import CAPTIONER
from retrieval.learning.lessons import STUDENT
from retrieval.wording import _
from workbench import storage
from workbench.annotation.pools import pool_path
from workbench.catalog.archives import INGEST
from workbench.catalog.models import GridSet, Item, VectorSet
from workbench.catalog.vector_files import places_of
from workbench.catalog.vector_sets import encoder_of, rows_of
from workbench.errors import Refusal
from workbench.jobs.models import ACTIVE, Job
from workbench.jobs.progress import Stopped
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.reencoding.models import NextVector, Reencoding
from workbench.review.models import Scan
from workbench.scales.models import Block, ScaleSet
from workbench.scales.switching import ENCODE_SCALES
from workbench.search.keys import unsaved_key
from workbench.search.models import Example, Key, packed
from workbench.search.sought import Sought
from workbench.training.evaluating import EVALUATE
from workbench.training.models import Evaluation
from workbench.training.running import TRAIN
from workbench.versions.switching import CATCH_UP, forget_encoders

USING_THE_ENCODER = (INGEST, ENCODE_SCALES, TRAIN, EVALUATE, CATCH_UP)


@transaction.atomic
def swap(job: Job, next_set: Reencoding) -> None:
    """Unless chips have come meanwhile, which must be encoded first."""
    if not Job.objects.select_for_update().filter(id=job.id, lease=job.lease).first():
        raise Stopped
    vector_set = VectorSet.objects.select_for_update().get(id=next_set.vector_set_id)
    if busy := job.project.jobs.filter(kind__in=USING_THE_ENCODER, state__in=ACTIVE).first():
        raise Refusal(_("The encoder changes once another job has ended: %(title)s.", title=busy.title), status=503)
    if vector_set.count > next_set.reached or _has_missed_chips(vector_set, next_set):
        return

    unused = [*places_of(vector_set.file), *_drop_what_followed(vector_set)]
    _move_rows(vector_set, next_set)
    _take_over(vector_set, next_set)
    _renew_probes(VectorSet.objects.select_related("project").get(id=vector_set.id))

    log_change(job.project_id, gettext_noop("Changed the encoder to %(model)s."), model=next_set.encoder)
    transaction.on_commit(lambda: storage.remove(*unused), robust=True)


def _has_missed_chips(vector_set: VectorSet, next_set: Reencoding) -> bool:
    """An item that was retired when its turn came may be back. The work then goes on from its row."""
    missed = vector_set.vectors.filter(next=None, chip__items__retired=False).order_by("row")
    if (row := missed.values_list("row", flat=True).first()) is not None:
        Reencoding.objects.filter(id=next_set.id).update(reached=row)
    return row is not None


def _drop_what_followed(vector_set: VectorSet) -> list[Path]:
    """Trained models, pools, grids and other scales were made from the old encoder's vectors. Returns their files."""
    project, scale_sets = vector_set.project, list(vector_set.scale_sets.all())
    files = [*(one.file for one in scale_sets), *(one.file for one in vector_set.grid_sets.all())]
    versions = project.versions.exclude(method__in=[STUDENT, CAPTIONER], figures__isnull=False)  # They stand alone.
    files += [version.file for version in versions]
    places = [place for file in files for place in places_of(file)]
    places += [version.folder for version in versions]
    places += map(pool_path, project.queries.select_related("project__vector_set"))

    Evaluation.objects.filter(project=project).delete()
    forget_encoders(versions)
    versions.delete()
    vector_set.grid_sets.all().delete()
    Scan.objects.filter(query__project=project).delete()

    Block.objects.filter(scale_set__in=scale_sets).delete()
    vector_set.scale_sets.all().delete()
    ScaleSet.objects.bulk_create(ScaleSet(vector_set=vector_set, name=one.name, is_on=one.is_on) for one in scale_sets)
    return places


def _move_rows(vector_set: VectorSet, next_set: Reencoding) -> None:
    vector_set.vectors.filter(next=None).delete()

    # Through negative numbers, since no two may have one row even for a moment.
    own = NextVector.objects.filter(vector=OuterRef("id"))
    vector_set.vectors.update(row=-1 - _column(own, "row"), checksum=_column(own, "checksum"), given=False)
    vector_set.vectors.update(row=-1 - F("row"))

    for side in ("before", "after"):
        vectors = vector_set.vectors.filter(chip__items=OuterRef(side))
        vector_set.pairs.update(**{f"{side}_row": Coalesce(_column(vectors, "row"), 0)})


def _column(rows: QuerySet[Any], name: str) -> Subquery:
    return Subquery(rows.values(name)[:1])


def _take_over(vector_set: VectorSet, next_set: Reencoding) -> None:
    made = {name: getattr(next_set, name) for name in ("uid", "model_version", "dimensions", "count")}
    counters = {name: F(name) + 1 for name in ("revision", "vacancy_revision")}
    VectorSet.objects.filter(id=vector_set.id).update(**made, **counters)
    Project.objects.filter(id=vector_set.project_id).update(encoder=next_set.encoder)

    if next_set.grid_side:
        grids = {"uid": next_set.grid_uid, "backbone_version": next_set.model_version, "side": next_set.grid_side}
        GridSet.objects.create(vector_set=vector_set, dimensions=next_set.dimensions, count=next_set.count, **grids)
    next_set.delete()


def _renew_probes(vector_set: VectorSet) -> None:
    """An uploaded example is encoded from its thumbnail, which is all that is kept of it."""
    encoder = encoder_of(vector_set)
    for example in Example.objects.filter(project=vector_set.project):
        pixels = encoder.pixels(Image.open(io.BytesIO(example.thumbnail)))
        Example.objects.filter(id=example.id).update(values=packed(encoder.encode_pixels([pixels])[0]))

    for key in Key.objects.filter(project=vector_set.project):
        *items, examples = key.examples or [[], [], []]
        like, unlike = (list(rows_of(vector_set, Item.objects.filter(id__in=some))) for some in items)
        # A query by examples alone needs some probe, also when they are all gone.
        sought = Sought(key.text or ("" if like or examples else "an image"), like, unlike, examples)
        Key.objects.filter(id=key.id).update(values=unsaved_key(vector_set, sought).values)
