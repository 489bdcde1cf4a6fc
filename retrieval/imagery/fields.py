"""Cuts one chip for each field in a scene, and draws the field's outline on it."""

import hashlib
from collections.abc import Mapping
from math import ceil

import shapely
from PIL import Image, ImageDraw
from shapely.geometry.base import BaseGeometry

from retrieval.imagery.places import Grid
from retrieval.imagery.tiling import USUAL_SIDE, Cut, Window

MARGIN = 0.08  # of the field's length, on each side
LEAST_SIDE = 32  # pixels: a tiny field is shown with its surroundings
LEAST_PART = 0.1  # a scene holds a field if they share this much of either
OUTLINED_SIDE = 1024  # a larger field is read at a fraction of its size
COLOUR = (255, 230, 0)
LINES_ACROSS = 128  # the chip's side, in widths of the line


class Fields:
    """Polygons in longitude and latitude, by id."""

    def __init__(self, polygons: Mapping[str, BaseGeometry]) -> None:
        self._ids = sorted(polygons)
        self._tree = shapely.STRtree([polygons[field] for field in self._ids])

    def cuts(self, grid: Grid, width: int, height: int) -> list[Cut] | None:
        """In the order of the scene's rows. None if the scene cannot be placed on the Earth."""
        extent = grid.extent(width, height)
        if extent is None:
            return None

        held = {}
        for position in self._tree.query(extent, "intersects").tolist():
            whole = self._tree.geometries[position]
            part = whole if extent.covers(whole) else polygons_in(whole & extent)
            if part.area >= LEAST_PART * min(whole.area, extent.area):
                held[self._ids[position]] = part

        boxes = shapely.bounds(grid.in_pixels(list(held.values()))).tolist()
        cuts = [
            Cut(_window_around(box, width, height), field, _digest(field, part), part)
            for (field, part), box in zip(held.items(), boxes, strict=True)
        ]
        return sorted(cuts, key=lambda cut: (cut.window.y, cut.window.x, cut.field))


def polygons_in(geometry: BaseGeometry) -> BaseGeometry:
    """Valid and flat, with no stray points or lines. It may be empty."""
    valid = shapely.make_valid(shapely.force_2d(geometry), method="structure", keep_collapsed=False)
    parts = [part for part in shapely.get_parts(shapely.get_parts(valid)) if isinstance(part, shapely.Polygon)]
    return parts[0] if len(parts) == 1 else shapely.union_all(parts)


def outlined(image: Image.Image, window: Window, field: BaseGeometry, *, edged: bool = False) -> Image.Image:
    """`field` is in the scene's pixels. A small chip is enlarged first, so that the line does not bury the field.

    A line that is `edged` in black shows on any colours, NDVI's yellows too.
    """
    zoom = ceil(USUAL_SIDE / max(image.size))
    shown = image.resize((image.width * zoom, image.height * zoom), Image.Resampling.BICUBIC)

    pen, width = ImageDraw.Draw(shown), round(max(shown.size) / LINES_ACROSS)
    for ring in shapely.get_rings(shapely.get_parts(field)):
        if edged:
            pen.line(_points(ring, window, shown), "black", 2 * width + 1)
        pen.line(_points(ring, window, shown), COLOUR, width)
    return shown


def inside(size: tuple[int, int], window: Window, field: BaseGeometry) -> Image.Image:
    """A mask of the pixels that the field touches, for the window shown at `size`."""
    mask = Image.new("1", size)
    for polygon in shapely.get_parts(field):
        for ring in shapely.get_rings(polygon):
            ImageDraw.Draw(mask).polygon(_points(ring, window, mask), fill=int(ring == polygon.exterior), outline=1)
    return mask


def _points(ring: BaseGeometry, window: Window, image: Image.Image) -> list[float]:
    scale = image.width / window.width, image.height / window.height
    return ((shapely.get_coordinates(ring) - (window.x, window.y)) * scale).ravel().tolist()


def _window_around(box: list[float], width: int, height: int) -> Window:
    """A square where the scene has room, since the encoder would squeeze or crop any other shape."""
    left, top, right, bottom = box
    side = max(ceil(max(right - left, bottom - top) * (1 + 2 * MARGIN)), LEAST_SIDE)
    across, down = min(side, width), min(side, height)

    x = min(max(round((left + right - across) / 2), 0), width - across)
    y = min(max(round((top + bottom - down) / 2), 0), height - down)
    return Window(x, y, across, down)


def _digest(field: str, polygon: BaseGeometry) -> str:
    """The same for a polygon that another program has saved from another corner, or with fewer decimals."""
    text = shapely.to_wkt(polygon.normalize(), rounding_precision=7)
    return hashlib.sha256(f"{field}\n{text}".encode()).hexdigest()[:16]
