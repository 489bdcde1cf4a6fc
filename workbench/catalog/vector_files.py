"""A file of vectors in the home, and its pieces in a team's storage."""

import io
import os
from pathlib import Path
from uuid import UUID

import numpy as np
from django.conf import settings
from filelock import FileLock

from retrieval.vectors import STORED, VectorFile
from workbench import storage

PIECE_BYTES, ROWS_AT_ONCE = 2**20, 4096


class SharedVectorFile(VectorFile):
    """A bucket cannot append, so the file is stored in pieces, and a write replaces the last.

    The home's copy grows only by pulling rows that the database has counted. So it never holds a row from a write that
    was rolled back, and that another machine has since written anew.
    """

    @property
    def pieces(self) -> Path:
        return self.path.with_suffix("")

    def write(self, start: int, vectors: np.ndarray) -> None:
        first = start - start % self._piece_rows
        rows = np.concatenate([self.rows(start)[first:], vectors.astype(STORED)])
        for at in range(0, len(rows), self._piece_rows):
            storage.store(self._piece(first + at), io.BytesIO(rows[at : at + self._piece_rows].tobytes()))

    def check_holds(self, count: int) -> None:
        if self._held() < count:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock")):
                self._pull(count)
        if count:
            super().check_holds(count)

    def _pull(self, count: int) -> None:
        while (held := self._held()) < count:
            skipped = held % self._piece_rows
            try:
                with storage.stored(self._piece(held)) as file:
                    data = file.read()
            except FileNotFoundError:
                return

            rows = np.frombuffer(data, STORED, len(data) // self.row_bytes * self.dimensions).reshape(
                -1, self.dimensions
            )
            if len(rows) <= skipped:
                return
            VectorFile(self.path, self.dimensions).write(held, rows[skipped : skipped + count - held])

    def _held(self) -> int:
        return self.path.stat().st_size // self.row_bytes if self.path.exists() else 0

    def _piece(self, row: int) -> Path:
        return self.pieces / f"{row // self._piece_rows:08}"

    @property
    def _piece_rows(self) -> int:
        return max(1, PIECE_BYTES // self.row_bytes)


def vector_file(uid: UUID, dimensions: int) -> VectorFile:
    kind = SharedVectorFile if storage.is_shared() else VectorFile
    return kind(settings.HOME / "vectors" / f"{uid}.f16", dimensions)


def places_of(file: VectorFile) -> list[Path]:
    """All that must go with it."""
    return [file.path, file.pieces] if isinstance(file, SharedVectorFile) else [file.path]


def push_whole(file: VectorFile, count: int) -> None:
    """For a file that a restore has put into the home."""
    if isinstance(file, SharedVectorFile) and file.path.exists():
        os.truncate(file.path, min(file.path.stat().st_size, count * file.row_bytes))
        for start in range(0, count, ROWS_AT_ONCE):
            file.write(start, file.rows(count)[start : start + ROWS_AT_ONCE])
