"""Which items show the same ground. Each image is kept as four corners, and is a shape only while it is compared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np
import shapely
from scipy import sparse

from retrieval.imagery.tiling import Window

SLIVER = 0.01  # of a footprint's width, by which neighbours may overlap
POINT_REACH = 2**-13  # degrees: a photo with only a point shows about 14 m to each side of it
SCENE_ROOM = 2**22  # pixels
SHAPES_AT_ONCE = 10_000
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


@dataclass(frozen=True)
class Ground:
    """Distinct footprints, and the splits that have claimed them."""

    footprints: sparse.csr_array  # a row for each item
    neighbours: sparse.csr_array  # a row for each footprint, itself among them
    claims: np.ndarray  # a bit for each split that has the footprint or one that overlaps it

    def claim(self, item: int, split: int) -> bool:
        """Unless another split has some of the item's ground."""
        own = _row(self.footprints, item)
        if any(self.claims[footprint] & ~(1 << split) for footprint in own):
            return False

        for footprint in own:
            self.claims[_row(self.neighbours, footprint)] |= 1 << split
        return True


def corners_on_ground(shapes: np.ndarray) -> np.ndarray:
    """Of the shape (shapes, 4, 2). A field counts as the rectangle around it."""
    shapes = shapes.copy()
    is_flat = shapely.area(shapes) == 0
    shapes[is_flat] = shapely.buffer(shapely.centroid(shapes[is_flat]), POINT_REACH, cap_style="square")
    is_odd = shapely.get_num_coordinates(shapes) != len(SQUARE) + 1
    shapes[is_odd] = shapely.oriented_envelope(shapes[is_odd])
    return shapely.get_coordinates(shapes).reshape(-1, len(SQUARE) + 1, 2)[:, :-1]


def corners_in_scene(scenes: Sequence[str], windows: Sequence[Window]) -> np.ndarray:
    """For images with no place. Each scene's hash gives it room of its own on a plane, far from any degrees."""
    rooms = np.array([(int(scene[:5], 16), int(scene[5:10], 16)) for scene in scenes]).reshape(-1, 1, 2)
    starts, sizes = np.split(np.array(windows, dtype=float).reshape(-1, 1, 4), 2, axis=2)
    return (rooms + 1) * SCENE_ROOM + starts + sizes * SQUARE


def overlaps(corners: np.ndarray, owners: np.ndarray, units: np.ndarray) -> Ground:
    """`owners` has each footprint's item. Items of one unit share a split anyway, and are not compared."""
    whole = np.ascontiguousarray(corners).reshape(len(corners), -1).view(f"V{corners[0].nbytes}")[:, 0]
    _, firsts, footprint_of = np.unique(whole, return_index=True, return_inverse=True)
    distinct, unit_of = corners[firsts], units[owners[firsts]].astype(float)
    unit_of[footprint_of[units[owners] != unit_of[footprint_of]]] = np.nan

    itself = np.arange(len(distinct), dtype=np.int32)
    pairs = [(itself, itself)]
    for these, those in _meeting(distinct):
        differ = unit_of[these] != unit_of[those]
        pairs.append((these[differ].astype(np.int32), those[differ].astype(np.int32)))

    neighbours = _links(*map(np.concatenate, zip(*pairs, strict=True)))
    return Ground(_links(owners, footprint_of), neighbours, np.zeros(len(distinct), np.int8))


def _meeting(corners: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pairs of positions, found one patch of the plane at a time."""
    lows, highs = corners.min(axis=1), corners.max(axis=1)
    across = ceil(sqrt(len(corners) / SHAPES_AT_ONCE))
    for strip in np.array_split(np.argsort(lows[:, 0]), across):
        for patch in np.array_split(strip[np.argsort(lows[strip, 1])], across):
            near = np.flatnonzero(((lows <= highs[patch].max(axis=0)) & (highs >= lows[patch].min(axis=0))).all(axis=1))
            these, those = shapely.STRtree(_inner(corners[near])).query(_inner(corners[patch]), "intersects")
            yield patch[these], near[those]


def _inner(corners: np.ndarray) -> np.ndarray:
    return np.asarray(shapely.polygons(corners + SLIVER * (corners.mean(axis=1, keepdims=True) - corners)))


def _links(rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)))


def _row(links: sparse.csr_array, row: int) -> np.ndarray:
    return links.indices[links.indptr[row] : links.indptr[row + 1]]
