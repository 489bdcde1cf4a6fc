"""The folder that an export is written to. It notes each file's checksum."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from labeling.formats.spools import Spool


class Folder:
    def __init__(self, scratch: Path) -> None:
        """`scratch` is an empty folder that the caller removes."""
        self.scratch, self.root = scratch, scratch / "files"
        self.checksums = Spool(scratch)  # each file's name and SHA-256

    @contextmanager
    def place(self, name: str) -> Iterator[Path]:
        """For a library that writes to a path."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        yield path
        with path.open("rb") as file:
            self.checksums.extend([(name, hashlib.file_digest(file, "sha256").hexdigest())])

    @contextmanager
    def open(self, name: str) -> Iterator[BinaryIO]:
        with self.place(name) as path, path.open("xb") as file:
            yield file

    def write(self, name: str, data: bytes) -> None:
        with self.open(name) as file:
            file.write(data)
