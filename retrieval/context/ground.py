"""Where items lie: which of them an area holds, and how far the others are from it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy  # Its submodules load when first used, and every command imports this.
import shapely
from shapely.geometry.base import BaseGeometry

from retrieval.imagery.places import EARTH_RADIUS

LEAST_OVERLAP = 0.1  # of the smaller of the two: a shared border, or a sliver, does not put a chip in a zone
EDGE_POINTS = 200
RADII_MEASURED_EXACTLY = 8


class Overlaps(NamedTuple):
    areas: np.ndarray
    items: np.ndarray
    shares: np.ndarray  # of the item


class Ground:
    """Shapes in longitude and latitude, one for each item. An item with no place has None."""

    def __init__(self, shapes: np.ndarray) -> None:
        self.shapes = _unwrapped(shapes)

    @cached_property
    def centres(self) -> np.ndarray:
        """Shape (items, 2), and NaN where there is no place."""
        boxes = shapely.bounds(self.shapes)
        return (boxes[:, :2] + boxes[:, 2:]) / 2

    @cached_property
    def is_placed(self) -> np.ndarray:
        return ~np.isnan(self.centres[:, 0])

    def overlaps(self, areas: np.ndarray) -> Overlaps:
        which, items = self._tree.query(areas, predicate="intersects")
        shapely.prepare(areas)
        sizes, shares = shapely.area(self.shapes[items]), np.ones(len(items))

        partly = ~shapely.covers(areas[which], self.shapes[items]) & (sizes > 0)
        shared = shapely.area(shapely.intersection(areas[which[partly]], self.shapes[items[partly]]))
        shares[partly] = shared / sizes[partly]

        enough = shares * sizes >= LEAST_OVERLAP * np.minimum(sizes, shapely.area(areas)[which])
        return Overlaps(which[enough], items[enough], shares[enough])

    def within(self, area: BaseGeometry) -> np.ndarray:
        mask = np.zeros(len(self.shapes), dtype=bool)
        mask[self.overlaps(np.array([area])).items] = True
        return mask

    def touching(self, area: BaseGeometry) -> np.ndarray:
        """Positions of the items whose boxes meet the area's."""
        return np.sort(self._tree.query(area))

    def metres_to(self, area: BaseGeometry) -> np.ndarray:
        """Zero for an item within it, and else from the item's centre to its edge."""
        step = area.length / EDGE_POINTS
        edge = in_space(shapely.get_coordinates(area.simplify(step).segmentize(step) if step else area))
        middle = edge.mean(axis=0)
        radius = np.linalg.norm(edge - middle, axis=1).max()

        # From afar a zone is as good as a disc. That keeps hundreds of fields quick.
        squares = np.maximum(EARTH_RADIUS**2 + middle @ middle - 2 * self._in_space @ middle, 0)
        metres = np.sqrt(squares) - radius
        near = np.flatnonzero(metres <= RADII_MEASURED_EXACTLY * radius)
        metres[near] = scipy.spatial.KDTree(edge).query(self._in_space[near])[0]

        metres[self.overlaps(np.array([area])).items] = 0
        return metres.astype(np.float32)

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.shapes)

    @cached_property
    def _in_space(self) -> np.ndarray:
        return in_space(self.centres)


def in_space(points: np.ndarray) -> np.ndarray:
    """Longitudes and latitudes as points in metres, between which a straight line is nearly the distance."""
    longitude, latitude = np.radians(points).T
    across = np.cos(latitude)
    return EARTH_RADIUS * np.column_stack([across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)])


def metres_across(area: BaseGeometry) -> float:
    """The side of a square of the same size."""
    return float(EARTH_RADIUS * np.radians(np.sqrt(area.area * np.cos(np.radians(area.centroid.y)))))


def _unwrapped(shapes: np.ndarray) -> np.ndarray:
    """A chip across the date line has corners near both 180 and -180, and would span the whole Earth."""
    west, _, east, _ = shapely.bounds(shapes).T
    split, shapes = east - west > 180, shapes.copy()
    shapes[split] = shapely.transform(shapes[split], lambda points: np.c_[points[:, 0] % 360, points[:, 1]])
    return shapes
