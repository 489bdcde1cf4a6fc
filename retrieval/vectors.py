"""The file that holds a set of vectors: rows of little-endian float16, and nothing else."""

import os
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retrieval.errors import InputError
from retrieval.wording import _

STORED = np.dtype("<f2")


def normalise(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def checksum(vector: np.ndarray) -> int:
    return zlib.crc32(vector.astype(STORED).tobytes())


@dataclass(frozen=True)
class VectorFile:
    """The caller keeps the count of rows. What lies beyond it is left from a write that was cut short."""

    path: Path
    dimensions: int

    def write(self, start: int, vectors: np.ndarray) -> None:
        """Returns once the rows are on the disk."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        self.check_holds(start)

        with self.path.open("r+b") as file:
            file.seek(start * self.row_bytes)
            file.write(vectors.astype(STORED).tobytes())
            file.flush()
            os.fsync(file.fileno())

    def rows(self, count: int) -> np.ndarray:
        """The first `count` rows, mapped and not read."""
        if not count:
            return np.empty((0, self.dimensions), STORED)

        self.check_holds(count)
        return np.memmap(self.path, STORED, "r", shape=(count, self.dimensions))

    def read(self, rows: np.ndarray) -> np.ndarray:
        """Scattered, long rows. Through a map, the system would read megabytes around each."""
        self.check_holds(int(rows.max(initial=-1)) + 1)
        values = np.empty((len(rows), self.dimensions), STORED)
        with self.path.open("rb", buffering=0) as file:
            for row, into in zip(rows.tolist(), values, strict=True):
                file.seek(row * self.row_bytes)
                file.readinto(into.view(np.uint8).data)
        return values

    def intact(self, row: int, expected: int) -> np.ndarray | None:
        """One row, unless it no longer has this checksum."""
        values = np.array(self.rows(row + 1)[-1])
        return values if checksum(values) == expected else None

    def check_holds(self, count: int) -> None:
        if not self.path.exists() or self.path.stat().st_size < count * self.row_bytes:
            raise InputError(
                _("The vector file %(name)s is missing or cut short. Restore it from a backup.", name=self.path.name)
            )

    @property
    def row_bytes(self) -> int:
        return self.dimensions * STORED.itemsize
