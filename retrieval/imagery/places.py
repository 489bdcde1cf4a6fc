"""Where a raster's pixels are on the Earth."""

import json
from dataclasses import dataclass
from math import hypot, radians
from typing import Any

import numpy as np
import shapely
from rasterio import warp
from rasterio._err import CPLE_BaseError
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from retrieval.imagery.tiling import Window

EARTH_RADIUS = 6_371_000
POINTS_ON_AN_EDGE = 32
MOST_DEGREES = (365, 95)  # A grid may count east to 360, and have the middles of its outer pixels on the poles.


def is_on_earth(geometry: BaseGeometry) -> bool:
    """Whether its coordinates can be longitudes and latitudes."""
    return bool((np.abs(shapely.get_coordinates(geometry)) <= (180, 90)).all())


def as_geojson(geometry: BaseGeometry) -> dict[str, Any]:
    return json.loads(shapely.to_geojson(geometry))


@dataclass(frozen=True)
class Grid:
    crs: Any
    transform: Any

    @property
    def pixel_size(self) -> float:
        """In the projection's own unit."""
        return hypot(self.transform.a, self.transform.d)

    def footprint(self, window: Window) -> dict[str, Any] | None:
        """A GeoJSON polygon in longitude and latitude. None if a corner is off the Earth, as in a full disk."""
        left, top, right, bottom = window.x, window.y, window.x + window.width, window.y + window.height
        ring = self._degrees([(left, top), (left, bottom), (right, bottom), (right, top), (left, top)])
        return {"type": "Polygon", "coordinates": [np.round(ring, 7).tolist()]} if ring else None

    def extent(self, width: int, height: int) -> BaseGeometry | None:
        """A whole scene's ground, with its edges bent as they are in degrees, and cut at the antimeridian."""
        if not self.footprint(Window(0, 0, width, height)) or self.transform.is_degenerate:
            return None

        edge = shapely.box(0, 0, width, height).segmentize(max(width, height) / POINTS_ON_AN_EDGE)
        projected = shapely.transform(edge, lambda points: np.column_stack(self.transform @ tuple(points.T)))
        try:
            return shapely.make_valid(shape(warp.transform_geom(self.crs, "EPSG:4326", projected)))
        except CPLE_BaseError:
            return None

    def in_pixels(self, geometries: Any) -> Any:
        """A geometry in longitude and latitude, or a list of them."""

        def pixels(points: np.ndarray) -> np.ndarray:
            projected = np.array(warp.transform("EPSG:4326", self.crs, *points.T))
            return np.column_stack(~self.transform @ tuple(projected))

        return shapely.transform(geometries, pixels)

    def metres_per_pixel(self, x: float, y: float) -> float | None:
        """On the ground. A projection's own metres will not do: Web Mercator's are twice too long at 60 degrees."""
        ends = self._degrees([(x, y), (x + 1, y), (x, y + 1)])
        if not ends:
            return None

        (east, north), *others = ends
        narrowing = np.cos(radians(north))
        across, down = (hypot((lon - east) * narrowing, lat - north) for lon, lat in others)
        return EARTH_RADIUS * radians((across * down) ** 0.5)

    def _degrees(self, pixels: list[tuple[float, float]]) -> list[tuple[float, float]]:
        xs, ys = zip(*(self.transform @ pixel for pixel in pixels), strict=True)
        try:
            longitudes, latitudes = warp.transform(self.crs, "EPSG:4326", xs, ys)
        except CPLE_BaseError:
            return []
        # Metres that a file calls degrees come through unchanged.
        points = list(zip(longitudes, latitudes, strict=True))
        return points if (np.abs(points) <= MOST_DEGREES).all() else []
