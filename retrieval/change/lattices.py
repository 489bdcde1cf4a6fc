"""Puts scenes of one area on one grid of pixels, so that their chips match."""

import hashlib
from dataclasses import asdict, dataclass, replace
from itertools import product
from math import ceil, floor
from typing import Any, Self

from rasterio.crs import CRS
from rasterio.transform import Affine
from shapely.geometry.base import BaseGeometry

from retrieval.imagery.places import Grid
from retrieval.imagery.tiling import Window, check_count
from retrieval.imagery.warping import Canvas

SLACK = 0.02  # of a cell, by which a scene may pass a line and get no further row of cells


@dataclass(frozen=True)
class Lattice:
    """A rectangle of pixels on an endless grid. If it has a `cell`, it is a whole number of those chips."""

    crs: str
    transform: tuple[float, ...]  # of the endless grid
    window: Window
    cell: tuple[int, int] | None = None

    @classmethod
    def of_scene(cls, grid: Grid, width: int, height: int, *, side: int | None = None) -> Self:
        """Its own pixels. The cells are as near to `side` as divides it evenly."""
        own = cls(CRS.from_user_input(grid.crs).to_wkt(), tuple(grid.transform)[:6], Window(0, 0, width, height))
        if side is None:
            return own

        across, down = (max(1, round(length / side)) for length in (width, height))
        cell = ceil(width / across), ceil(height / down)
        return replace(own, window=Window(0, 0, across * cell[0], down * cell[1]), cell=cell)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        cell = tuple(fields["cell"]) if fields["cell"] else None
        return cls(fields["crs"], tuple(fields["transform"]), Window(*fields["window"]), cell)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def around(self, ground: BaseGeometry) -> Self:
        """The cells that cover some other ground, given in longitude and latitude."""
        width, height = self.cell or (1, 1)
        left, top, right, bottom = Grid(self.crs, Affine(*self.transform)).in_pixels(ground).bounds
        column, row = floor(left / width + SLACK), floor(top / height + SLACK)
        across, down = ceil(right / width - SLACK) - column, ceil(bottom / height - SLACK) - row
        window = Window(column * width, row * height, max(1, across) * width, max(1, down) * height)
        return replace(self, window=window)

    @property
    def canvas(self) -> Canvas:
        x, y, width, height = self.window
        return Canvas(Grid(CRS.from_wkt(self.crs), Affine(*self.transform) @ Affine.translation(x, y)), width, height)

    @property
    def name(self) -> str:
        """The same for all rectangles of one endless grid."""
        return _digest(self.crs, self.transform, self.cell)

    @property
    def digest(self) -> str:
        return _digest(self.name, tuple(self.window))

    def cells(self) -> list[Window]:
        width, height = self.cell or self.window[2:]
        check_count(self.window.width // width * (self.window.height // height))
        corners = product(range(0, self.window.height, height), range(0, self.window.width, width))
        return [Window(x, y, width, height) for y, x in corners]


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
