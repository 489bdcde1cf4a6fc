"""Draws a raster on another grid of pixels, at any scale, in memory that follows the size of the picture."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from math import ceil, floor, isfinite, sqrt

import numpy as np
from PIL import Image
from rasterio import warp
from rasterio._err import CPLE_BaseError
from rasterio.transform import Affine

from retrieval.imagery.places import Grid
from retrieval.imagery.rasters import Raster
from retrieval.imagery.rendering import Rendering, coloured
from retrieval.imagery.tiling import Window

Box = tuple[float, float, float, float]  # left, bottom, right, top
# Takes a window and a step, as `Raster.read` does. Gives RGBA, and transparent black where there is no data.
Painter = Callable[[Window, int], Image.Image]

STRIP_PIXELS = 2**20
MOST_WIDTH = 24_000  # the blocks along one read must fit GDAL's cache, or each row would unpack them again
PIXELS_FOR_A_CALL = 50_000  # about as many are read in the time that one more read takes to start
MARGIN = 2  # pixels that resampling needs around a window
# Lets a raster with no projection be drawn on windows of itself. GDAL would take a pixel of size 1 for no grid.
NO_PLACE = Grid("EPSG:3857", Affine.scale(2, -2))


@dataclass(frozen=True)
class Canvas:
    grid: Grid
    width: int
    height: int

    @classmethod
    def of_window(cls, raster: Raster, window: Window, side: int) -> "Canvas":
        """`side` pixels along its longer edge. The window may reach beyond the raster."""
        grid, scale = raster.grid or NO_PLACE, side / max(window.width, window.height)
        width, height = (max(1, round(length * scale)) for length in (window.width, window.height))
        placing = Affine.translation(window.x, window.y) @ Affine.scale(window.width / width, window.height / height)
        return cls(Grid(grid.crs, grid.transform @ placing), width, height)

    @property
    def box(self) -> Box:
        return _box_of(self.grid.transform, (0, 0, self.width, self.height))


def painter(raster: Raster, rendering: Rendering) -> Painter:
    def paint(window: Window, step: int) -> Image.Image:
        values = raster.read(window, rendering.bands, step)
        image = coloured(raster, values, rendering)
        image.putalpha(Image.fromarray(~np.ma.getmaskarray(values)[0]))
        return image

    return paint


def warped(raster: Raster, paint: Painter, canvas: Canvas) -> Image.Image:
    """RGBA, and transparent where the raster has nothing."""
    pixels = np.zeros((4, canvas.height, canvas.width), np.uint8)
    grid = raster.grid or NO_PLACE
    if found := window_under(raster, grid, canvas):
        window, step = found
        warp.reproject(
            np.moveaxis(np.asarray(_reduced(paint, window, step)), -1, 0),
            pixels,
            src_crs=grid.crs,
            src_transform=grid.transform @ Affine.translation(window.x, window.y) @ Affine.scale(step),
            dst_crs=canvas.grid.crs,
            dst_transform=canvas.grid.transform,
            resampling=warp.Resampling.bilinear,
        )

    # No-data went in as black, so the colours at its edge come out multiplied by their alpha.
    return Image.merge("RGBa", [Image.fromarray(band) for band in pixels]).convert("RGBA")


def is_opaque(image: Image.Image) -> bool:
    return image.getchannel("A").getextrema() == (255, 255)


def _reduced(paint: Painter, window: Window, step: int) -> Image.Image:
    """The window in the mode RGBa, with a pixel for every `step` each way: the mean of a few under it."""
    image = Image.new("RGBa", (ceil(window.width / step), ceil(window.height / step)))
    thinning = max(1, step // 2)
    width = min(window.width, step * ceil(MOST_WIDTH / step))
    skips_rows = thinning > 1 and width * step > PIXELS_FOR_A_CALL
    stride = step if skips_rows else step * ceil(STRIP_PIXELS / width / step)

    for left, top in product(range(0, window.width, width), range(0, window.height, stride)):
        height = min(stride, window.height - top)
        y, rows = (top + height // 2, 1) if skips_rows else (top, height)
        strip = paint(Window(window.x + left, window.y + y, min(width, window.width - left), rows), thinning)
        image.paste(strip.convert("RGBa").reduce(step // thinning), (left // step, top // step))
    return image


def window_under(raster: Raster, grid: Grid, canvas: Canvas) -> tuple[Window, int] | None:
    """The part of the raster that the canvas shows, and how many of its pixels lie across one of the canvas's."""
    try:
        box = (
            canvas.box if canvas.grid.crs == grid.crs else warp.transform_bounds(canvas.grid.crs, grid.crs, *canvas.box)
        )
    except CPLE_BaseError:
        return None
    if not all(map(isfinite, box)):
        return None

    left, top, right, bottom = _box_of(~grid.transform, box)
    step = max(1, floor(sqrt((right - left) * (bottom - top) / (canvas.width * canvas.height))))
    step -= step % 2 if step > 3 else 0  # so that it can be halved
    x, y = max(0, floor(left) - MARGIN * step), max(0, floor(top) - MARGIN * step)
    width = min(raster.width, ceil(right) + MARGIN * step) - x
    height = min(raster.height, ceil(bottom) + MARGIN * step) - y
    return (Window(x, y, width, height), step) if width > 0 and height > 0 else None


def _box_of(transform: Affine, box: Box) -> Box:
    xs, ys = zip(*(transform @ (x, y) for x in box[::2] for y in box[1::2]), strict=True)
    return min(xs), min(ys), max(xs), max(ys)
