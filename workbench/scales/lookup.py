"""Keeps each project's other scales in this process's memory, and level with their files."""

from functools import lru_cache
from uuid import UUID

import numpy as np

from retrieval.scales import Scale, ScaleIndex, Scales
from retrieval.vectors import VectorFile
from workbench.catalog.models import VectorSet
from workbench.scales.models import ScaleSet


def scales_of(vector_set: VectorSet) -> Scales | None:
    """None while no scale is both switched on and begun."""
    in_use = vector_set.scale_sets.filter(is_on=True, count__gt=0).order_by("name")
    indexes = tuple(_index_of(scale_set) for scale_set in in_use)
    return _sampled(vector_set.file, vector_set.count, indexes, sum(map(len, indexes))) if indexes else None


def _index_of(scale_set: ScaleSet) -> ScaleIndex:
    index = _kept(scale_set.uid, scale_set.scale, scale_set.vector_set.dimensions)
    if (start := len(index)) < scale_set.count:
        new = scale_set.blocks.filter(row__gte=start, row__lt=scale_set.count).order_by("row")
        rows = np.fromiter(new.values_list("whole__row", flat=True).iterator(), np.int64)
        index.add(start, scale_set.file.rows(scale_set.count)[start:], rows)
    return index


@lru_cache(maxsize=8)
def _kept(uid: UUID, scale: Scale, dimensions: int) -> ScaleIndex:
    return ScaleIndex(scale, dimensions)


@lru_cache(maxsize=4)
def _sampled(wholes: VectorFile, count: int, indexes: tuple[ScaleIndex, ...], blocks: int) -> Scales:
    """It draws its samples once, so it is made again whenever `count` or `blocks` has grown."""
    return Scales(wholes.rows(count), indexes)
