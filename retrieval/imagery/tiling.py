"""Cuts a scene into windows."""

from itertools import product
from math import ceil
from typing import NamedTuple

from retrieval.errors import InputError

LEAST_SIDE, MOST_SIDE = 16, 2048
WHOLE_UP_TO = 1.5  # chips across: a scene this small is not cut
MAX_WINDOWS = 2_000_000


class Window(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def windows(width: int, height: int, side: int) -> list[Window]:
    """Row by row. The last of a row or column is moved back to full size, so it overlaps and is no sliver."""
    if max(width, height) <= WHOLE_UP_TO * side:
        return [Window(0, 0, width, height)]
    if ceil(width / side) * ceil(height / side) > MAX_WINDOWS:
        raise InputError(f"The scene would give more than {MAX_WINDOWS:,} chips. Choose larger ones.")

    corners = product(_starts(height, side), _starts(width, side))
    return [Window(x, y, min(side, width), min(side, height)) for y, x in corners]


def side_in_pixels(metres: float, metres_per_pixel: float | None) -> int:
    if not metres_per_pixel:
        raise InputError("The scene has no projection, so it cannot be cut by metres.")

    side = round(metres / metres_per_pixel)
    if not LEAST_SIDE <= side <= MOST_SIDE:
        raise InputError(f"{metres:g} m is {side} pixels of this scene; a chip has {LEAST_SIDE} to {MOST_SIDE}.")
    return side


def _starts(length: int, side: int) -> list[int]:
    return [min(start, max(0, length - side)) for start in range(0, length, side)]
