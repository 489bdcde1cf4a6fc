"""Writes a file whole or not at all, and checks one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from retrieval.imagery.files import sha256_of

PARTIAL = ".partial"


@contextmanager
def replacing(path: Path, *, durable: bool = True, mode: int = 0o666) -> Iterator[BinaryIO]:
    """The file takes its name only once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}{PARTIAL}")
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as out:
            yield out
            out.flush()
            if durable:
                os.fsync(out.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def digest_of(path: Path) -> str:
    return sha256_of(path.open("rb"))


def files_in(place: Path) -> Iterator[Path]:
    paths = place.rglob("*", recurse_symlinks=True) if place.is_dir() else [place]
    return (path for path in paths if path.is_file() and path.suffix != PARTIAL)
