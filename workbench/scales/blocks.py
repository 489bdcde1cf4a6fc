"""Stores and finds the vectors of chips at other scales."""

from collections.abc import Mapping, Sequence

import numpy as np
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from retrieval.scales import CONTEXT
from retrieval.vectors import checksum
from workbench.catalog.models import OFFERED, Chip, Item, Vector
from workbench.scales.models import Block, ScaleSet


def wanted(scale_set: ScaleSet) -> QuerySet[Vector]:
    """The whole vectors of the chips that the scale applies to. A chip that is all of its scene has no context."""
    vectors = scale_set.vector_set.vectors.filter(Exists(Item.objects.filter(chip=OuterRef("chip"), **OFFERED)))
    if scale_set.scale == CONTEXT:
        return vectors.filter(Q(chip__width__lt=F("chip__scene__width")) | Q(chip__height__lt=F("chip__scene__height")))
    return vectors


def lacking(scale_set: ScaleSet) -> QuerySet[Vector]:
    return wanted(scale_set).filter(~Exists(Block.objects.filter(whole=OuterRef("id"), scale_set__uid=scale_set.uid)))


def known_blocks(scale_set: ScaleSet, chips: Sequence[Chip]) -> dict[str, np.ndarray]:
    """By chip key, what this model has already made of these chips in another project."""
    stored = Block.objects.filter(
        whole__chip__scene__sha256__in={chip.scene.sha256 for chip in chips},
        whole__chip__x__in={chip.x for chip in chips},
        whole__chip__y__in={chip.y for chip in chips},
        scale_set__name=scale_set.name,
        scale_set__vector_set__model_version=scale_set.vector_set.model_version,
    )
    found = {}
    for block in stored.select_related("whole__chip__scene", "scale_set__vector_set"):
        if (values := block.scale_set.file.intact(block.row, block.checksum)) is not None:
            found[block.whole.chip.key] = values
    return found


def append_blocks(scale_set: ScaleSet, blocks: Mapping[Vector, np.ndarray]) -> None:
    """In the caller's transaction. The file is written before the rows commit, as with whole vectors."""
    start = ScaleSet.objects.select_for_update().get(id=scale_set.id).count
    scale_set.file.write(start, np.stack(list(blocks.values())))

    Block.objects.bulk_create(
        Block(scale_set=scale_set, whole=whole, row=row, checksum=checksum(values))
        for row, (whole, values) in enumerate(blocks.items(), start=start)
    )
    ScaleSet.objects.filter(id=scale_set.id).update(count=start + len(blocks))
