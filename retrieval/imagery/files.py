"""What reading a file takes, whether it is in a folder, in a zip or at an address."""

import hashlib
import posixpath
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, Any, BinaryIO, Protocol

from retrieval.errors import InputError
from retrieval.imagery.addresses import is_address, shown
from retrieval.wording import _

MAX_FILE_BYTES = 512 * 2**20


class Files(Protocol):
    def read(self, path: str) -> bytes: ...

    def stream(self, path: str) -> AbstractContextManager[IO[bytes]]: ...

    def locate(self, path: str) -> Path | str | BinaryIO:
        """For GDAL to read a part at a time. A file that is not compressed may then be of any size."""

    def size(self, path: str) -> int: ...

    def stamp(self, path: str) -> str:
        """As in its entry, or empty if the file is gone."""

    def digest(self, path: str) -> str: ...


def digest(files: Files, paths: Sequence[str]) -> str:
    """The SHA-256 of one file, or of the digests of several."""
    digests = [files.digest(path) for path in paths]
    return digests[0] if len(paths) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()


def stamp_of(files: Files, paths: Sequence[str]) -> str:
    return " ".join(map(files.stamp, paths))


def size_in(stamp: str) -> int:
    """Of the first file, which spares asking the disk. Every stamp starts with it."""
    return int(stamp.partition(":")[0].strip() or 0)


def suffix_of(path: str) -> str:
    return posixpath.splitext(shown(path) if is_address(path) else path)[1].lower()


def sha256_of(opened: AbstractContextManager[Any]) -> str:
    with opened as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def check_size(size: int, most: int | None = None) -> None:
    most = most or MAX_FILE_BYTES
    if size > most:
        raise InputError(
            _("The file is %(size)s MB; the limit is %(most)s MB.", size=f"{size / 2**20:,.0f}", most=most // 2**20)
        )
