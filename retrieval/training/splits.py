"""Deals items into splits by blocks of ground, so that no place and no near-duplicate is in two of them."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from retrieval.imagery.tiling import Window
from retrieval.training.overlaps import corners_in_scene, corners_on_ground, overlaps

BLOCK = 4  # chips across, or up to twice that on the ground
POINT_BLOCK = 2**-8  # degrees, for photos that have only the point at which they were taken
SPOTS_AT_ONCE = 5000
NO_SPLIT = -1


class Split(IntEnum):
    TRAIN = 0
    VALIDATION = 1
    TEST = 2


SPLIT_WORDS = {
    **dict.fromkeys(("train", "training", "restval", "训练", "训练集"), Split.TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev", "验证", "验证集"), Split.VALIDATION),
    **dict.fromkeys(("test", "testing", "测试", "测试集"), Split.TEST),
}


@dataclass(frozen=True)
class Scheme:
    """The percentages of blocks that are held out, and the seed of the draw."""

    validation: int = 15
    test: int = 15
    seed: int = 0

    def __str__(self) -> str:
        return f"{100 - self.validation - self.test}/{self.validation}/{self.test}"

    def drawn(self, digests: np.ndarray) -> np.ndarray:
        percent = digests / 2**64 * 100
        return (percent < self.test).astype(np.int8) + (percent < self.test + self.validation)


USUAL_SCHEME = Scheme()


class Spot(NamedTuple):
    scenes: Sequence[str]  # the hashes of its one or two images
    window: Window
    footprint: BaseGeometry | None
    stated: Split | None = None  # by an imported file
    earlier: Split | None = None  # by an earlier dealing


def deal_splits(
    spots: Iterable[Spot], scheme: Scheme = USUAL_SCHEME, twins: np.ndarray | None = None
) -> list[Split | None]:
    """None is for an item that would bridge two splits. `twins` numbers each item's group of near-duplicates.

    Stated splits are placed first, the test's before the rest, then earlier ones, and then new items in their order.
    So nothing moves as items are added. A block goes with its first item, which follows its twins or else the draw.
    """
    read = [_read(batch, start, scheme.seed) for start, batch in _batches(spots)]
    if not read:
        return []

    digests, stated, earlier, corners, owners = map(np.concatenate, zip(*read, strict=True))
    del read
    distinct, blocks = np.unique(digests, return_inverse=True)
    # Only stated splits can differ inside a block.
    ground = overlaps(corners, owners, np.where(stated == NO_SPLIT, blocks, -1 - stated))
    groups = np.arange(len(blocks)) if twins is None else twins

    splits = np.full(len(blocks), NO_SPLIT, np.int8)
    of_block, of_group, drawn = np.full_like(splits, NO_SPLIT), np.full_like(splits, NO_SPLIT), scheme.drawn(distinct)
    for item in np.lexsort((earlier == NO_SPLIT, -stated)):
        block, group = blocks[item], groups[item]
        wishes = (stated[item], earlier[item], of_block[block], of_group[group], drawn[block])
        split = next(wish for wish in wishes if wish != NO_SPLIT)

        fits_block = stated[item] != NO_SPLIT or of_block[block] in (NO_SPLIT, split)
        if fits_block and of_group[group] in (NO_SPLIT, split) and ground.claim(item, split):
            splits[item] = of_group[group] = split
            if of_block[block] == NO_SPLIT:
                of_block[block] = split

    named = [*Split, None]
    return [named[split] for split in splits.tolist()]


def _batches(spots: Iterable[Spot]) -> Iterator[tuple[int, list[Spot]]]:
    start, stream = 0, iter(spots)
    while batch := list(islice(stream, SPOTS_AT_ONCE)):
        yield start, batch
        start += len(batch)


def _read(spots: Sequence[Spot], start: int, seed: int) -> tuple[np.ndarray, ...]:
    """All that dealing needs of them, as arrays, since a million shapes would not fit in memory."""
    shapes = np.array([spot.footprint for spot in spots], dtype=object)
    is_placed = ~shapely.is_missing(shapes)
    images = [(at, scene) for at in np.flatnonzero(~is_placed).tolist() for scene in spots[at].scenes]
    in_scenes = corners_in_scene([scene for _, scene in images], [spots[at].window for at, _ in images])

    on_ground = iter(_blocks_on_ground(shapes[is_placed]))
    blocks = (_block_in_scene(spot) if spot.footprint is None else next(on_ground) for spot in spots)
    digests = b"".join(hashlib.sha256(f"{block}{seed or ''}".encode()).digest()[:8] for block in blocks)
    known = [[NO_SPLIT if split is None else split for split in (spot.stated, spot.earlier)] for spot in spots]
    return (
        np.frombuffer(digests, ">u8"),
        *np.array(known, dtype=np.int8).T,
        np.concatenate([corners_on_ground(shapes[is_placed]), in_scenes]),
        start + np.array([*np.flatnonzero(is_placed), *(at for at, _ in images)]),
    )


def _block_in_scene(spot: Spot) -> tuple[str, int, int]:
    x, y, width, height = spot.window
    return spot.scenes[0], x // (BLOCK * width), y // (BLOCK * height)


def _blocks_on_ground(shapes: np.ndarray) -> Iterable[tuple[float, int, int]]:
    areas = shapely.area(shapes)
    sides = 2.0 ** np.ceil(np.log2(np.where(areas, BLOCK * np.sqrt(areas), POINT_BLOCK)))
    cells = np.floor(shapely.get_coordinates(shapely.centroid(shapes)) / sides[:, None]).astype(np.int64)
    return zip(sides.tolist(), *cells.T.tolist(), strict=True)
