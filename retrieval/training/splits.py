"""Deals items into splits by blocks of ground, so that no place is in two of them."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Sequence
from enum import IntEnum
from math import ceil, floor, log2, sqrt
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from retrieval.imagery.tiling import Window

BLOCK = 4  # chips across, or up to twice that on the ground
POINT_BLOCK = 2**-8  # degrees, for photos that have only the point at which they were taken
HELD_OUT = 0.15  # the share of blocks for validation, and that for the test
SLIVER = 0.01  # of a footprint, by which neighbours may overlap


class Split(IntEnum):
    """Where two claim one place, the later one here keeps it."""

    TRAIN = 0
    VALIDATION = 1
    TEST = 2


class Spot(NamedTuple):
    scene: str  # the hash of its first image
    window: Window
    images: Sequence[Hashable]  # an item that shares one of these is of the same place
    footprint: BaseGeometry | None
    stated: Split | None


def deal_splits(spots: Sequence[Spot]) -> list[Split | None]:
    """A stated split stands, and draws its block along. None is for an item whose place a later split has.

    A block's split follows from where it lies, so it stays as items are added.
    """
    blocks = [_block_of(spot) for spot in spots]
    stated: dict[Hashable, Split] = {}
    for block, spot in zip(blocks, spots, strict=True):
        if spot.stated is not None:
            stated[block] = max(spot.stated, stated.get(block, Split.TRAIN))

    splits = [
        stated.get(block, _drawn(block)) if spot.stated is None else spot.stated
        for block, spot in zip(blocks, spots, strict=True)
    ]
    latest = np.maximum(_latest_by_images(spots, splits), _latest_by_ground(spots, splits))
    return [split if split == last else None for split, last in zip(splits, latest, strict=True)]


def _block_of(spot: Spot) -> tuple[object, ...]:
    if spot.footprint is None:
        x, y, width, height = spot.window
        return spot.scene, x // (BLOCK * width), y // (BLOCK * height)

    area, centre = spot.footprint.area, spot.footprint.centroid
    side = 2.0 ** ceil(log2(BLOCK * sqrt(area))) if area else POINT_BLOCK
    return side, floor(centre.x / side), floor(centre.y / side)


def _drawn(block: tuple[object, ...]) -> Split:
    chance = int.from_bytes(hashlib.sha256(repr(block).encode()).digest()[:4]) / 2**32
    return Split.TEST if chance < HELD_OUT else Split.VALIDATION if chance < 2 * HELD_OUT else Split.TRAIN


def _latest_by_images(spots: Sequence[Spot], splits: Sequence[Split]) -> list[int]:
    latest: dict[Hashable, int] = defaultdict(int)
    for spot, split in zip(spots, splits, strict=True):
        latest.update({image: max(latest[image], split) for image in spot.images})
    return [max(latest[image] for image in spot.images) for spot in spots]


def _latest_by_ground(spots: Sequence[Spot], splits: Sequence[Split]) -> np.ndarray:
    shapes, latest = np.array([spot.footprint for spot in spots], dtype=object), np.array(splits, dtype=np.int64)
    inner = shapely.buffer(shapes, -SLIVER * np.sqrt(np.nan_to_num(shapely.area(shapes))))
    these, those = shapely.STRtree(shapes).query(inner, "intersects")
    np.maximum.at(latest, these, latest[those])
    return latest
