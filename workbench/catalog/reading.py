"""Turns pending files into chips with their pixels, on other threads and a batch ahead of the encoder."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
from shapely.geometry import mapping

from retrieval.encoders import Encoder
from retrieval.errors import InputError
from retrieval.imagery.archives import Contents, digest
from retrieval.imagery.chips import look_at
from retrieval.imagery.fields import Fields
from retrieval.imagery.pictures import MAX_PIXELS, decode
from retrieval.imagery.rasters import Raster, is_raster, open_raster
from retrieval.imagery.rendering import Rendering
from retrieval.imagery.tiling import MOST_SIDE, Cut, Window, side_in_pixels, windows
from workbench.catalog.models import Archive, Chip, Cutting, File, Scene
from workbench.catalog.sensors import sensor_for

THREADS = min(8, os.cpu_count() or 1)
CHECKING_SIDE = 1  # a file that needs no encoding is still decoded, as small as can be, to see that it is whole


@dataclass(frozen=True)
class Read:
    """One window of a file."""

    file: File
    chip: Chip  # not saved, and nor is its scene
    cut: list[Cut]  # all of the file's windows
    position: int  # of this one among them
    pixels: np.ndarray | None = None  # none where the vector is given
    is_empty: bool = False

    @property
    def suffix(self) -> str:
        """What its item's name has after the file's."""
        corner = f"#{self.chip.x},{self.chip.y}"
        if self.chip.field:
            return f"{corner}@{self.chip.field}"
        return corner if len(self.cut) > 1 else ""


@dataclass(frozen=True)
class Unreadable:
    file: File
    problem: str


Work = Callable[[], Read | Unreadable]


@dataclass(frozen=True)
class Reader:
    archive: Archive
    contents: Contents
    cutting: Cutting
    fields: Fields | None
    encoder: Encoder | None
    given: Mapping[str, np.ndarray]

    def ahead(self, files: Iterable[File], size: int, *, more: Callable[[], bool]) -> Iterator[list[Read | Unreadable]]:
        """Batches of `size` windows, for as long as `more` says. While the caller has one, the next is being read."""
        works = (work for file in files for work in self._works(file))
        with ThreadPoolExecutor(THREADS) as threads:

            def start_batch() -> list[Future[Read | Unreadable]]:
                return [threads.submit(work) for work in islice(works, size)]

            current = start_batch()
            while current:
                following = start_batch() if more() else []
                yield [future.result() for future in current]
                current = following

    def _works(self, file: File) -> Iterator[Work]:
        """On the caller's thread, since a raster's sensor is in the database."""
        try:
            if raster := self._raster(file):
                yield from (partial(self._read_window, raster, read) for read in self._planned(file, raster))
            else:
                yield partial(self._read_photo, file)
        except InputError as error:
            yield partial(Unreadable, file, str(error))

    def _raster(self, file: File) -> Raster | None:
        """None for what is read as a photo, which a JPEG that is named .tif is too."""
        if not is_raster(file.path, file.parts):
            return None

        try:
            raster = open_raster(self.contents, file.path, file.parts)
        except InputError:
            if isinstance(self._read_photo(file), Read):
                return None
            raise
        return None if raster.is_photo and raster.width * raster.height <= MAX_PIXELS else raster

    def _planned(self, file: File, raster: Raster) -> Iterator[Read]:
        """The windows that are still to do."""
        cuts = self._cuts(file, raster)
        sensor, sha256 = sensor_for(self.archive, raster), digest(self.contents, file.hashed_paths)
        scene = Scene(sha256=sha256, width=raster.width, height=raster.height, taken=raster.taken, sensor=sensor)

        for position in range(min(file.windows_done, len(cuts) - 1), len(cuts)):
            window, field, outline, polygon = cuts[position]
            chip = Chip(scene=scene, rendering=sensor.rendering, field=field, outline=outline, **window._asdict())
            if raster.grid:
                chip.footprint = mapping(polygon) if polygon else raster.grid.footprint(window)
            yield Read(file, chip, cuts, position)

    def _cuts(self, file: File, raster: Raster) -> list[Cut]:
        """A given vector is of the whole scene, which is then not cut."""
        size = raster.width, raster.height
        if file.path in self.given:
            if max(size) > MOST_SIDE:
                raise InputError(f"A scene of more than {MOST_SIDE} pixels across is cut, and cannot take one vector.")
            return [Cut(Window(0, 0, *size))]

        if self.fields and raster.grid and (cuts := self.fields.cuts(raster.grid, *size)) is not None:
            if not cuts:
                raise InputError("The scene holds none of the project's fields.")
            return cuts

        side = self.cutting.size
        if self.cutting.unit == Cutting.Unit.METRES:
            side = side_in_pixels(side, raster.metres_per_pixel)
        return [Cut(window) for window in windows(*size, side)]

    def _read_window(self, raster: Raster, read: Read) -> Read | Unreadable:
        try:
            look = look_at(raster, read.cut[read.position], Rendering.parse(read.chip.rendering))
        except InputError as error:
            return Unreadable(read.file, str(error))

        encoder = None if look.is_empty else self._encoder_for(read.file)
        return replace(read, is_empty=look.is_empty, pixels=encoder.pixels(look.image) if encoder else None)

    def _read_photo(self, file: File) -> Read | Unreadable:
        encoder = self._encoder_for(file)
        try:
            data = self.contents.read(file.path)
            picture = decode(data, side=encoder.decode_side if encoder else CHECKING_SIDE)
        except InputError as error:
            return Unreadable(file, str(error))

        sha256 = hashlib.sha256(data).hexdigest()
        scene = Scene(sha256=sha256, width=picture.width, height=picture.height, taken=picture.taken)
        chip = Chip(scene=scene, width=scene.width, height=scene.height, footprint=picture.place)
        return Read(file, chip, [Cut(chip.window)], 0, encoder.pixels(picture.image) if encoder else None)

    def _encoder_for(self, file: File) -> Encoder | None:
        return None if file.path in self.given else self.encoder
