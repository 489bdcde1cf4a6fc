"""Turns pending files into chips with their pixels, on other threads and a batch ahead of the encoder."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np

from retrieval.encoders import Encoder
from retrieval.errors import InputError
from retrieval.imagery.chips import look_at
from retrieval.imagery.pictures import decode
from retrieval.imagery.rasters import Raster
from retrieval.imagery.rendering import Rendering
from retrieval.imagery.tiling import Cut
from workbench.catalog.models import Chip, File, Scene
from workbench.catalog.planning import Plan, Planner
from workbench.catalog.thumbnails import keep_thumbnail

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
    is_clouded: bool = False

    @property
    def is_left_out(self) -> bool:
        return self.is_empty or self.is_clouded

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
    planner: Planner
    encoder: Encoder | None
    given: Mapping[str, np.ndarray]
    _failed: set[int] = field(default_factory=set)  # files whose other windows need not be tried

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
            plan = self.planner.plan(file)
        except InputError as error:
            yield partial(Unreadable, file, str(error))
        else:
            yield from self._windows_left(file, plan) if plan else [partial(self._read_photo, file)]

    def _windows_left(self, file: File, plan: Plan) -> Iterator[Work]:
        for position in range(min(file.windows_done, len(plan.cuts) - 1), len(plan.cuts)):
            if file.id in self._failed:
                return
            yield partial(self._read_window, plan.raster, Read(file, plan.chip(position), plan.cuts, position))

    def _read_window(self, raster: Raster, read: Read) -> Read | Unreadable:
        rendering, most_cloud = Rendering.parse(read.chip.rendering), self.planner.cutting.most_cloud / 100
        try:
            look = look_at(raster, read.cut[read.position], rendering, most_cloud)
        except InputError as error:
            self._failed.add(read.file.id)
            return Unreadable(read.file, str(error))

        if look.is_empty or look.is_clouded:
            return replace(read, is_empty=look.is_empty, is_clouded=look.is_clouded)
        if raster.source.is_slow:
            keep_thumbnail(read.chip, look.image, durable=False)
        encoder = self._encoder_for(read.file)
        return replace(read, pixels=encoder.pixels(look.image) if encoder else None)

    def _read_photo(self, file: File) -> Read | Unreadable:
        encoder, description, path = self._encoder_for(file), file.description, file.hashed_paths[0]
        try:
            data = self.planner.files.read(path)
            picture = decode(data, side=encoder.decode_side if encoder else CHECKING_SIDE)
            # A large remote file is not known by the hash of all its bytes.
            sha256 = self.planner.files.digest(path) if description else hashlib.sha256(data).hexdigest()
        except InputError as error:
            return Unreadable(file, str(error))

        scene = Scene(sha256=sha256, width=picture.width, height=picture.height, taken=picture.taken)
        chip = Chip(scene=scene, width=scene.width, height=scene.height, footprint=picture.place)
        if description:
            scene.taken, scene.properties = description.taken, description.properties
            chip.footprint = description.footprint or picture.place
        return Read(file, chip, [Cut(chip.window)], 0, encoder.pixels(picture.image) if encoder else None)

    def _encoder_for(self, file: File) -> Encoder | None:
        return None if file.path in self.given else self.encoder
