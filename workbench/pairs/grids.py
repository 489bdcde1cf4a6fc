"""Encodes the grids that an ingest has not made: of another backbone or size, or of chips from before the pairs."""

import contextlib
import time

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import F

from retrieval.change.grids import pooled
from retrieval.encoders import Checkpoint, Encoder, load_encoder
from retrieval.errors import InputError
from retrieval.wording import _
from workbench.catalog.images import picture_of
from workbench.catalog.ingesting import STEP_SECONDS
from workbench.catalog.models import GridSet, Item, VectorSet
from workbench.catalog.remote_encoders import checkpoint_named, remote_encoder
from workbench.catalog.vector_sets import append_grids, encoder_of, even_grid, own_grids
from workbench.jobs.progress import Progress

GONE = _("Some of the images are gone or have changed. Look for new files, and try again.")
STAGE = _("Looking at each part of the images")


def grid_set_for(vector_set: VectorSet, backbone: Checkpoint, side: int) -> GridSet:
    defaults = {"backbone": name_in(vector_set, backbone), "dimensions": backbone.dimensions}
    own_grids(vector_set)  # It must be the first of its backbone.
    return vector_set.grid_sets.get_or_create(backbone_version=backbone.version, side=side, defaults=defaults)[0]


def name_in(vector_set: VectorSet, backbone: Checkpoint) -> str:
    """Empty for the project's encoder, and relative to the home for a tuned one, so that a home can move."""
    if backbone.version == vector_set.model_version:
        return ""
    is_tuned = backbone.folder.is_relative_to(settings.HOME / "models")
    return f"./{backbone.folder.relative_to(settings.HOME).as_posix()}" if is_tuned else backbone.name


def backbone_of(grid_set: GridSet) -> Encoder:
    return backbone_named(grid_set.vector_set, grid_set.backbone, grid_set.backbone_version)


def backbone_named(vector_set: VectorSet, name: str, version: str) -> Encoder:
    if not name:
        return encoder_of(vector_set)
    return remote_encoder(name, version) if settings.ASKS_FOR_SCORING else load_encoder(checkpoint_named(name, version))


def fill_followed(vector_set: VectorSet, progress: Progress) -> bool:
    """Says whether the grids that search reads are all there."""
    return all(fill(one, progress) for one in (own_grids(vector_set), *vector_set.grid_sets.filter(is_followed=True)))


def fill(grid_set: GridSet, progress: Progress) -> bool:
    """For about a minute. Says whether every chip now has its grid."""
    deadline, sets = time.monotonic() + STEP_SECONDS, GridSet.objects.filter(id=grid_set.id)
    while time.monotonic() < deadline:
        grid_set.count, total = sets.values_list("count", "vector_set__count").get()
        if grid_set.count >= total:
            return True

        progress.report(STAGE, grid_set.count, total)
        encoder = backbone_of(grid_set)
        grids = _encoded(grid_set, encoder, range(grid_set.count, min(total, grid_set.count + encoder.batch_size)))
        with transaction.atomic():
            VectorSet.objects.select_for_update().get(id=grid_set.vector_set_id)
            append_grids(grid_set, grid_set.count, grids)
    return False


def pixels_at(vector_set: VectorSet, encoder: Encoder, rows: range | list[int]) -> dict[int, np.ndarray]:
    """By row of the vector file, for the chips that can still be read."""
    items = Item.windows.filter(chip__vectors__vector_set=vector_set, chip__vectors__row__in=rows, retired=False)
    pixels = {}
    for item in items.annotate(row=F("chip__vectors__row")).select_related("file__archive", "chip__scene"):
        with contextlib.suppress(InputError):
            if item.row not in pixels:
                pixels[item.row] = encoder.pixels(picture_of(item))
    return pixels


def _encoded(grid_set: GridSet, encoder: Encoder, rows: range) -> np.ndarray:
    """A chip that cannot be read has its whole vector in each cell, or zeros if that is another model's."""
    vector_set = VectorSet.objects.get(id=grid_set.vector_set_id)
    grids = np.zeros((len(rows), grid_set.side**2, grid_set.dimensions), dtype=np.float32)
    if not grid_set.backbone:
        grids[:] = [even_grid(grid_set, vector) for vector in vector_set.file.rows(rows.stop)[rows.start :]]

    if pixels := pixels_at(vector_set, encoder, rows):
        images = np.stack(list(pixels.values()))
        grids[[row - rows.start for row in pixels]] = pooled(
            encoder.encode_with_tokens(images)[1], images, grid_set.side
        )
    return grids
