"""Cuts a scene into windows."""

from itertools import product
from math import ceil
from typing import NamedTuple

from shapely.geometry.base import BaseGeometry

from retrieval.errors import InputError

LEAST_SIDE, USUAL_SIDE, MOST_SIDE = 16, 256, 2048
WHOLE_UP_TO = 1.5  # chips across: a scene this small is not cut
MAX_WINDOWS = 2_000_000


class Window(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Cut(NamedTuple):
    """Where a chip is cut: a square, or the window around a field."""

    window: Window
    field: str = ""
    outline: str = ""  # a digest of the field's id and polygon
    polygon: BaseGeometry | None = None  # in longitude and latitude


def windows(width: int, height: int, side: int) -> list[Window]:
    """Row by row. The last of a row or column is moved back to full size, so it overlaps and is no sliver."""
    if max(width, height) <= WHOLE_UP_TO * side:
        return [Window(0, 0, width, height)]
    if ceil(width / side) * ceil(height / side) > MAX_WINDOWS:
        raise InputError(f"The scene would give more than {MAX_WINDOWS:,} chips. Choose larger ones.")

    corners = product(_starts(height, side), _starts(width, side))
    return [Window(x, y, min(side, width), min(side, height)) for y, x in corners]


def side_in_pixels(metres: float, metres_per_pixel: float | None) -> int:
    """The nearest size that the scene allows, since one project may hold sensors far apart in resolution."""
    return min(max(round(metres / metres_per_pixel), LEAST_SIDE), MOST_SIDE) if metres_per_pixel else USUAL_SIDE


def _starts(length: int, side: int) -> list[int]:
    return [min(start, max(0, length - side)) for start in range(0, length, side)]
