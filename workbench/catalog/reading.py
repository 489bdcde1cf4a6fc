"""Reads and decodes pending files on other threads, a batch ahead of the encoder."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from retrieval.encoders import Encoder
from retrieval.errors import InputError
from retrieval.imagery.archives import Contents
from retrieval.imagery.pictures import decode
from workbench.catalog.models import Chip, File, Scene

THREADS = min(8, os.cpu_count() or 1)
CHECKING_SIDE = 1  # a file that needs no encoding is still decoded, as small as can be, to see that it is whole


@dataclass(frozen=True)
class Read:
    file: File
    chip: Chip  # not saved, and nor is its scene
    pixels: np.ndarray | None  # none where the vector is given


@dataclass(frozen=True)
class Unreadable:
    file: File
    problem: str


@dataclass(frozen=True)
class Reader:
    contents: Contents
    encoder: Encoder | None
    given: Mapping[str, np.ndarray]

    def ahead(self, batches: Iterable[list[File]]) -> Iterator[list[Read | Unreadable]]:
        """While the caller works on one batch, the next is being read."""
        with ThreadPoolExecutor(THREADS) as threads:
            current: list[Future[Read | Unreadable]] = []
            for files in batches:
                following = [threads.submit(self._read, file) for file in files]
                if current:
                    yield [future.result() for future in current]
                current = following

            if current:
                yield [future.result() for future in current]

    def _read(self, file: File) -> Read | Unreadable:
        encoder = None if file.path in self.given else self.encoder
        try:
            data = self.contents.read(file.path)
            picture = decode(data, side=encoder.decode_side if encoder else CHECKING_SIDE)
        except InputError as error:
            return Unreadable(file, str(error))

        scene = Scene(sha256=hashlib.sha256(data).hexdigest(), width=picture.width, height=picture.height)
        chip = Chip(scene=scene, width=scene.width, height=scene.height)
        return Read(file, chip, encoder.pixels(picture.image) if encoder else None)
