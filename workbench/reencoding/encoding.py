"""The job's step: encode each chip again, swap, and measure the pairs' change anew."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from django.db import transaction
from django.db.models import F

from retrieval.change.grids import change_between, pooled
from retrieval.encoders import Encoder, load_encoder
from retrieval.errors import InputError
from retrieval.vectors import checksum
from retrieval.wording import _
from workbench.catalog.images import picture_of
from workbench.catalog.ingesting import STEP_SECONDS
from workbench.catalog.items import note_changes
from workbench.catalog.models import Item, Pair, VectorSet
from workbench.catalog.reading import THREADS
from workbench.catalog.remote_encoders import checkpoint_named
from workbench.catalog.vector_sets import own_grids
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress, Stopped
from workbench.reencoding.models import NextVector, Reencoding
from workbench.reencoding.swapping import swap

STAGE, MEASURING = _("Encoding the images again"), _("Comparing the dates again")
PAIRS_AT_ONCE = 1000


def reencoding_step(job: Job, progress: Progress) -> bool:
    deadline = time.monotonic() + STEP_SECONDS
    while time.monotonic() < deadline:
        next_set = Reencoding.objects.select_related("vector_set__project").filter(vector_set_id=job.subject).first()
        if next_set is None:
            _measure_pairs(VectorSet.objects.get(id=job.subject), progress)
            return True

        progress.report(STAGE, next_set.reached, next_set.vector_set.count)
        if next_set.reached < next_set.vector_set.count:
            _encode_more(next_set)
        else:
            swap(job, next_set)
    return False


def _encode_more(next_set: Reencoding) -> None:
    encoder = load_encoder(checkpoint_named(next_set.encoder, next_set.model_version))
    end = min(next_set.reached + encoder.batch_size, next_set.vector_set.count)
    pixels = _pixels_of(next_set.vector_set, encoder, range(next_set.reached, end))

    vectors, grids = np.empty((0, next_set.dimensions)), None
    if pixels and next_set.grid_side:
        vectors, tokens = encoder.encode_with_tokens(images := np.stack(list(pixels.values())))
        grids = pooled(tokens, images, next_set.grid_side).reshape(len(vectors), -1)
    elif pixels:
        vectors = encoder.encode_pixels(list(pixels.values()))

    with transaction.atomic():
        unmoved = Reencoding.objects.filter(id=next_set.id, reached=next_set.reached)
        if not unmoved.update(reached=end, count=F("count") + len(vectors)):
            raise Stopped

        next_set.file.write(next_set.count, vectors)
        if grids is not None:
            next_set.grid_file.write(next_set.count, grids)
        NextVector.objects.bulk_create(
            NextVector(reencoding=next_set, vector_id=old, row=row, checksum=checksum(values))
            for row, (old, values) in enumerate(zip(pixels, vectors, strict=True), start=next_set.count)
        )


def _pixels_of(vector_set: VectorSet, encoder: Encoder, rows: range) -> dict[int, np.ndarray]:
    """By the old vector's id. Retired items are left without one, and get theirs if an ingest brings them back."""
    lacking = dict(vector_set.vectors.filter(row__in=rows, next=None).order_by("row").values_list("chip_id", "id"))
    shown = Item.windows.filter(chip__in=lacking, retired=False).select_related("file__archive", "chip__scene")
    items = {lacking[item.chip_id]: item for item in shown.order_by("chip_id")}

    def read(item: Item) -> np.ndarray:
        try:
            return encoder.pixels(picture_of(item))
        except InputError as error:
            raise Refusal(_("The image of %(name)s cannot be read. %(cause)s", name=item.name, cause=error)) from error

    with ThreadPoolExecutor(THREADS) as threads:
        return dict(zip(items, threads.map(read, items.values()), strict=True))


def _measure_pairs(vector_set: VectorSet, progress: Progress) -> None:
    """Until now they have had the earlier encoder's measure."""
    for start in range(0, vector_set.pair_count, PAIRS_AT_ONCE):
        progress.report(MEASURING, start, vector_set.pair_count)
        if pairs := list(vector_set.pairs.filter(row__range=(start, start + PAIRS_AT_ONCE - 1), item__retired=False)):
            rows = np.array([(pair.before_row, pair.after_row) for pair in pairs])
            for pair, change in zip(pairs, change_between(*map(own_grids(vector_set).read, rows.T)), strict=True):
                pair.change = float(change)
            Pair.objects.bulk_update(pairs, ["change"])
    if vector_set.pair_count:
        note_changes(vector_set.project_id)
