"""Web Mercator, as map tiles number it. A position is in shares of the world's side, from its top left corner."""

from math import asinh, atan, degrees, pi, radians, sinh, tan
from typing import NamedTuple

from rasterio.transform import from_bounds

from retrieval.imagery.places import Grid
from retrieval.imagery.warping import Box, Canvas

TILE_SIDE = 256
MOST_ZOOM = 26
WORLD_METRES = 2 * pi * 6_378_137
MOST_LATITUDE = degrees(atan(sinh(pi)))


class Extent(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of_tile(cls, z: int, x: int, y: int) -> "Extent":
        return cls(x / 2**z, y / 2**z, (x + 1) / 2**z, (y + 1) / 2**z)

    @classmethod
    def of_degrees(cls, west: float, south: float, east: float, north: float) -> "Extent":
        return cls(west / 360 + 0.5, _down(north), east / 360 + 0.5, _down(south))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def degrees(self) -> Box:
        """West, south, east and north."""
        return 360 * self.left - 180, _latitude(self.bottom), 360 * self.right - 180, _latitude(self.top)

    def within(self, other: "Extent", width: int, height: int) -> "Extent":
        """In the pixels of a picture of `other`."""
        left, right = ((x - other.left) / other.width * width for x in (self.left, self.right))
        top, bottom = ((y - other.top) / other.height * height for y in (self.top, self.bottom))
        return Extent(left, top, right, bottom)

    def canvas(self, width: int, height: int) -> Canvas:
        shares = self.left - 0.5, 0.5 - self.bottom, self.right - 0.5, 0.5 - self.top
        transform = from_bounds(*(WORLD_METRES * share for share in shares), width, height)
        return Canvas(Grid("EPSG:3857", transform), width, height)


def _down(latitude: float) -> float:
    return 0.5 - asinh(tan(radians(min(max(latitude, -MOST_LATITUDE), MOST_LATITUDE)))) / (2 * pi)


def _latitude(down: float) -> float:
    return degrees(atan(sinh(pi * (1 - 2 * down))))
