"""Cuts a scene into windows."""

from itertools import product
from math import ceil
from typing import NamedTuple

from shapely.geometry.base import BaseGeometry

from retrieval.errors import InputError
from retrieval.wording import _

LEAST_SIDE, USUAL_SIDE, MOST_SIDE = 16, 256, 2048
WHOLE_UP_TO = 1.5  # chips across: a scene this small is not cut
SLIVER = 1 / 8  # of a chip: less than this at a scene's edge gets no chip of its own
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


def windows(width: int, height: int, side: int, sliver: float = SLIVER) -> list[Window]:
    """Row by row. The last of a row or column is moved back to full size, so it overlaps its neighbour.

    Where it would nearly repeat it, the neighbour is widened to the edge instead.
    """
    if max(width, height) <= WHOLE_UP_TO * side:
        return [Window(0, 0, width, height)]
    check_count(ceil(width / side) * ceil(height / side))

    spans = product(_spans(height, side, sliver), _spans(width, side, sliver))
    return [Window(x, y, across, down) for (y, down), (x, across) in spans]


def check_count(chips: int) -> None:
    if chips > MAX_WINDOWS:
        raise InputError(
            _("The scene would give more than %(most)s chips. Choose larger ones.", most=f"{MAX_WINDOWS:,}")
        )


def side_in_pixels(metres: float, metres_per_pixel: float | None) -> int:
    """The nearest size that the scene allows, since one project may hold sensors far apart in resolution."""
    return min(max(round(metres / metres_per_pixel), LEAST_SIDE), MOST_SIDE) if metres_per_pixel else USUAL_SIDE


def _spans(length: int, side: int, sliver: float) -> list[tuple[int, int]]:
    """Each start, with its length."""
    whole, rest = divmod(length, side)
    if not whole:
        return [(0, length)]

    spans = [(number * side, side) for number in range(whole)]
    if rest and rest >= sliver * side:
        return [*spans, (length - side, side)]
    return [*spans[:-1], (length - side - rest, side + rest)]
