"""The job's step: encode the chips that lack a scale which is switched on."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import ceil

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from retrieval.encoders import Encoder
from retrieval.errors import InputError
from retrieval.scales import Scale, is_blank
from retrieval.wording import _, about, packed, unpacked
from workbench.catalog.ingesting import STEP_SECONDS
from workbench.catalog.models import OFFERED, Item, Vector
from workbench.catalog.reading import THREADS
from workbench.catalog.vector_sets import encoder_of
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress, Stopped
from workbench.scales.blocks import append_blocks, known_blocks, lacking, wanted
from workbench.scales.models import ScaleSet
from workbench.scales.pictures import pictures_at

STAGE = _("Encoding other scales")


def scales_step(job: Job, progress: Progress) -> bool:
    """The job's options say how far each scale has got, so a chip that cannot be read is tried once in a run."""
    in_use = ScaleSet.objects.filter(vector_set_id=job.subject, is_on=True).select_related("vector_set__project")
    scale_sets, deadline = list(in_use.order_by("name")), time.monotonic() + STEP_SECONDS

    total = sum(wanted(one).count() * len(one.scale.boxes) for one in scale_sets)
    done = total - sum(_ahead(job, one).count() * len(one.scale.boxes) for one in scale_sets)
    progress.report(STAGE, done, total)

    for scale_set in scale_sets:
        for batch in _batches(job, scale_set):
            _work(job, scale_set, batch)
            done += len(batch) * len(scale_set.scale.boxes)
            progress.report(STAGE, min(done, total), total)
            if time.monotonic() > deadline:
                return False

    if problem := job.options.get("problem"):
        raise Refusal(_("Some images could not be read. The rest are done. %(first)s", first=unpacked(problem)))
    return True


def _ahead(job: Job, scale_set: ScaleSet) -> QuerySet[Vector]:
    return lacking(scale_set).filter(row__gt=job.options.get(scale_set.name, -1))


def _batches(job: Job, scale_set: ScaleSet) -> Iterator[list[Vector]]:
    """An ingest that adds chips meanwhile gives them higher rows, so they are met too."""
    while _ahead(job, scale_set).exists():
        size = ceil(encoder_of(scale_set.vector_set).batch_size / len(scale_set.scale.boxes))
        if batch := list(_ahead(job, scale_set).select_related("chip__scene").order_by("row")[:size]):
            yield batch


def _work(job: Job, scale_set: ScaleSet, batch: Sequence[Vector]) -> None:
    blocks = known_blocks(scale_set, [whole.chip for whole in batch])
    new = Item.objects.filter(chip__in=[whole.chip for whole in batch if whole.chip.key not in blocks], **OFFERED)
    items = {item.chip.key: item for item in new.select_related("file__archive", "chip__scene")}

    encoder = encoder_of(scale_set.vector_set)
    with ThreadPoolExecutor(THREADS) as threads:
        reads = {key: threads.submit(_read, encoder, scale_set.scale, item) for key, item in items.items()}

    pixels = {}
    for key, read in reads.items():
        try:
            pixels[key] = read.result()
        except InputError as error:
            job.options.setdefault("problem", packed(about(items[key].name, error)))

    blocks.update(zip(pixels, _encode(encoder, list(pixels.values()), scale_set.vector_set.dimensions), strict=True))
    job.options[scale_set.name] = batch[-1].row
    _record(job, scale_set, {whole: blocks[whole.chip.key] for whole in batch if whole.chip.key in blocks})


def _read(encoder: Encoder, scale: Scale, item: Item) -> list[np.ndarray | None]:
    pictures = pictures_at(item, scale.boxes, side=encoder.decode_side)
    return [None if is_blank(picture) else encoder.pixels(picture) for picture in pictures]


def _encode(encoder: Encoder, chips: Sequence[list[np.ndarray | None]], dimensions: int) -> np.ndarray:
    """A block for each chip. A blank window has zeros: its black would pass for water or shadow."""
    pixels = [one for chip in chips for one in chip]
    vectors = np.zeros((len(pixels), dimensions), np.float32)
    if shown := {place: one for place, one in enumerate(pixels) if one is not None}:
        vectors[list(shown)] = encoder.encode_pixels(list(shown.values()))
    return vectors.reshape(len(chips), -1) if chips else vectors


@transaction.atomic
def _record(job: Job, scale_set: ScaleSet, blocks: Mapping[Vector, np.ndarray]) -> None:
    # Whoever has taken the job over may be at the same chips.
    if not Job.objects.filter(id=job.id, lease=job.lease).update(options=job.options):
        raise Stopped
    if blocks:
        append_blocks(scale_set, blocks)
