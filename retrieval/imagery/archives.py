"""Opens a folder or a zip, whose files are read in place."""

import stat
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from retrieval.errors import InputError, cause_of
from retrieval.imagery.entries import FORMAT_NAMES, JSON_SUFFIXES, READABLE_SUFFIXES, Entry
from retrieval.imagery.files import Files
from retrieval.imagery.folders import Folder
from retrieval.imagery.zips import Zip
from retrieval.wording import _


class Contents(Files, Protocol):
    """What is in a folder or a zip."""

    def entries(self) -> Iterator[Entry]: ...

    def json_files(self) -> Iterator[str]: ...

    def shortest(self, path: str) -> str:
        """One spelling for each file: relative to the archive, if it lies inside."""

    def is_under(self, path: str, folder: Path) -> bool:
        """Whether it is a file of its own, on the disk under `folder`."""


def open_archive(path: Path) -> Contents:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(_("Cannot open %(path)s: %(cause)s.", path=path, cause=cause_of(error))) from error

    if stat.S_ISDIR(status.st_mode) or path.suffix.lower() in READABLE_SUFFIXES | JSON_SUFFIXES:
        return Folder(path)
    if path.suffix.lower() == ".zip":
        return _open_zip(path, status.st_mtime_ns)
    raise InputError(
        _("%(path)s is not a folder, a zip, a STAC file, or a %(formats)s image.", path=path, formats=FORMAT_NAMES)
    )


@lru_cache(maxsize=8)
def _open_zip(path: Path, modified: int) -> Zip:
    return Zip(path)
