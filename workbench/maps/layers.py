"""One scene as the map draws it: from a reduced copy when it is far, and from its file when it is near."""

import threading
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from PIL import Image

from retrieval.imagery.mercator import TILE_SIDE, Extent
from retrieval.imagery.rendering import Rendering
from retrieval.imagery.warping import painter, warped
from workbench.maps import cache
from workbench.maps.scenes import open_scene

COPY_SIDES = (32, 128, 512, 2048)

# A map asks for its tiles all at once. One request reads a scene, and the others wait for its copy.
# Few locks, since the scenes that are being read share GDAL's cache.
_copying = [threading.RLock() for _ in range(2)]


@dataclass(frozen=True)
class Layer:
    scene: int
    sha256: str
    rendering: str
    side: int  # the scene's longer one, in pixels
    extent: Extent

    def copy_side(self, tile: Extent) -> int | None:
        """Of the smallest copy that is sharp on this tile. None where only the file is."""
        needed = max(self.extent.width, self.extent.height) / tile.width * TILE_SIDE
        return next((side for side in COPY_SIDES if side >= needed), None) if needed < self.side else None

    def copy_path(self, side: int) -> Path:
        return cache.path_for(self.sha256, self.rendering, self.extent, side)

    def draw(self, part: Extent, size: tuple[int, int], copy_side: int | None) -> Image.Image:
        if not copy_side:
            return self._from_file(part, size)

        copy = self._copy(copy_side)
        left, top, right, bottom = part.within(self.extent, *copy.size)
        box = max(0, left), max(0, top), min(copy.width, right), min(copy.height, bottom)
        return copy.resize(size, Image.Resampling.BILINEAR, box)

    def _copy(self, side: int) -> Image.Image:
        path = self.copy_path(side)
        if found := cache.load(path):
            return found

        with _copying[self.scene % len(_copying)]:
            if not (copy := cache.load(path)):
                cache.store(path, copy := self._reduce(side))
            return copy

    def _reduce(self, side: int) -> Image.Image:
        longer = max(self.extent.width, self.extent.height)
        size = ceil(side * self.extent.width / longer), ceil(side * self.extent.height / longer)

        # Even a thin sample of a compressed scene unpacks all of it, so a large one is read once for all its copies.
        if side < COPY_SIDES[-1] < self.side:
            return self._copy(COPY_SIDES[-1]).resize(size, Image.Resampling.BOX)
        return self._from_file(self.extent, size)

    def _from_file(self, part: Extent, size: tuple[int, int]) -> Image.Image:
        raster = open_scene(self.scene)
        paint = painter(raster, Rendering.parse(self.rendering))
        return warped(raster, paint, part.canvas(*size))
