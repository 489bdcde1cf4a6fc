"""Map tiles of a project's own imagery."""

import time
from dataclasses import dataclass
from datetime import date
from math import ceil, floor

from PIL import Image

from retrieval.errors import InputError
from retrieval.imagery.mercator import MOST_ZOOM, TILE_SIDE, Extent
from retrieval.imagery.warping import is_opaque
from retrieval.wording import _
from workbench.catalog.recording import BOX
from workbench.errors import Refusal
from workbench.maps import cache
from workbench.maps.days import days_in
from workbench.maps.layers import Layer
from workbench.maps.scenes import scenes_over
from workbench.projects.models import Project

SECONDS_FOR_COPIES = 3
WORTH_KEEPING_SECONDS = 0.1
MOST_FILES_READ = 24  # more than this lie on top of each other, and could only fill gaps that all the others share
LEAST_DRAWN = 2  # pixels. A smaller scene is a speck of grey, and is not read
GREY = (128, 128, 128, 255)

Pixels = tuple[int, int, int, int]


@dataclass(frozen=True)
class Tile:
    image: Image.Image
    is_finished: bool  # or else some scenes are grey until it is asked for again


def draw_tile(project: Project, z: int, x: int, y: int, *, start: date | None, end: date | None) -> Tile:
    if z > MOST_ZOOM or max(x, y) >= 2**z:
        raise Refusal(
            _(
                "There is no such tile. Zoom goes up to %(most)s, and x and y stay under 2 to that power.",
                most=MOST_ZOOM,
            )
        )

    extent = Extent.of_tile(z, x, y)
    layers = _layers(project, extent, start, end)
    path = cache.path_for(extent, layers)
    if kept := cache.load(path):
        return Tile(kept, is_finished=True)

    began, mosaic = time.monotonic(), _Mosaic(extent)
    for layer in layers:
        mosaic.add_below(layer)

    if mosaic.is_finished and not mosaic.lacks_a_file and time.monotonic() - began > WORTH_KEEPING_SECONDS:
        cache.store(path, mosaic.image)
    return Tile(mosaic.image, mosaic.is_finished)


def _layers(project: Project, extent: Extent, start: date | None, end: date | None) -> list[Layer]:
    """The newest first, and undated ones last."""
    columns = ("id", "taken", "sha256", "sensor__rendering", "width", "height", *BOX)
    days, dated = days_in(project.id), []
    for scene, taken, sha256, rendering, width, height, *box in scenes_over(project.id, extent.degrees).values_list(
        *columns
    ):
        day = days.of_row(scene, taken)
        if (start or date.min) <= day <= (end or date.max) if day else not (start or end):
            dated.append(
                (day or date.min, Layer(scene, sha256, rendering, max(width, height), Extent.of_degrees(*box)))
            )
    return [layer for _, layer in sorted(dated, key=lambda pair: pair[0], reverse=True)]


class _Mosaic:
    """Filled from the top down, so that a scene which newer ones hide is never read."""

    def __init__(self, extent: Extent) -> None:
        self.extent = extent
        self.image = Image.new("RGBA", (TILE_SIDE, TILE_SIDE))
        self.is_finished, self.lacks_a_file = True, False
        self._copying_seconds, self._files_read = 0.0, 0

    def add_below(self, layer: Layer) -> None:
        place = layer.extent.within(self.extent, TILE_SIDE, TILE_SIDE)
        box = _pixels(place)
        above = self.image.crop(box)
        if not above.width * above.height or is_opaque(above):
            return

        try:
            is_speck = max(place.width, place.height) < LEAST_DRAWN
            below = None if is_speck else self._picture(layer, box, above.size)
        except InputError:
            self.lacks_a_file = True
            return
        self.image.paste(Image.alpha_composite(below or Image.new("RGBA", above.size, GREY), above), box)

    def _picture(self, layer: Layer, box: Pixels, size: tuple[int, int]) -> Image.Image | None:
        side = layer.copy_side(self.extent)
        is_new_copy = side is not None and not layer.copy_path(side).exists()
        if is_new_copy and self._copying_seconds > SECONDS_FOR_COPIES:
            self.is_finished = False
            return None

        self._files_read += side is None
        if side is None and self._files_read > MOST_FILES_READ:
            return Image.new("RGBA", size)

        began = time.monotonic()
        picture = layer.draw(self._part(box), size, side)
        self._copying_seconds += is_new_copy * (time.monotonic() - began)
        return picture

    def _part(self, box: Pixels) -> Extent:
        corner, pixel = (self.extent.left, self.extent.top) * 2, self.extent.width / TILE_SIDE
        return Extent(*(start + offset * pixel for start, offset in zip(corner, box, strict=True)))


def _pixels(place: Extent) -> Pixels:
    """Every pixel of the tile that it touches, so that scenes side by side leave no seam."""
    edges = floor(place.left), floor(place.top), ceil(place.right), ceil(place.bottom)
    left, top, right, bottom = (min(max(edge, 0), TILE_SIDE) for edge in edges)
    return left, top, right, bottom
