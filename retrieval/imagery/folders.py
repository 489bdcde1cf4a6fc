"""Lists and reads a folder."""

import glob
import os
import posixpath
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from retrieval.errors import InputError, cause_of
from retrieval.imagery.entries import Entry, as_scenes, checked_entry, is_hidden, is_imagery, is_json
from retrieval.imagery.files import check_size, sha256_of
from retrieval.imagery.world_files import is_side_file
from retrieval.wording import _


class Folder:
    """A folder with all that is under it, or one image or STAC file on its own."""

    def __init__(self, path: Path) -> None:
        self._only = None if path.is_dir() else path
        self._root = path.parent if self._only else path

    def entries(self) -> Iterator[Entry]:
        closed: list[OSError] = []
        files = (Path(folder, name) for folder, name in self._walk(closed) if is_imagery(name))
        yield from as_scenes(map(self._describe, files))

        for error in closed:
            yield checked_entry(
                self._relative(Path(error.filename)),
                problem=_("Cannot open this folder: %(cause)s.", cause=cause_of(error)),
            )

    def json_files(self) -> Iterator[str]:
        entries = (self._describe(Path(folder, name)) for folder, name in self._walk([]) if is_json(name))
        return (entry.path for entry in entries if not entry.problem)

    def read(self, path: str) -> bytes:
        check_size(self.size(path))
        with self.stream(path) as stream:
            return stream.read()

    @contextmanager
    def stream(self, path: str) -> Iterator[IO[bytes]]:
        with _reading(), self.locate(path).open("rb") as stream:
            yield stream

    def locate(self, path: str) -> Path:
        return self._root / path

    def size(self, path: str) -> int:
        with _reading():
            return self.locate(path).stat().st_size

    def stamp(self, path: str) -> str:
        return _stamp_and_problem(self.locate(path))[0]

    def digest(self, path: str) -> str:
        return sha256_of(self.stream(path))

    def shortest(self, path: str) -> str:
        file = Path(os.path.normpath(self.locate(path)))
        return self._relative(file) if file.is_relative_to(self._root) else posixpath.normpath(path)

    def is_under(self, path: str, folder: Path) -> bool:
        return self.locate(path).resolve().is_relative_to(folder)

    def _walk(self, closed: list[OSError]) -> Iterator[tuple[str, str]]:
        """Each file's folder and name. The errors of folders that cannot be opened go into `closed`."""
        if self._only:
            stem = self._only.stem
            beside = [file.name for file in self._root.glob(f"{glob.escape(stem)}.*") if is_side_file(file.name)]
            yield from ((str(self._root), name) for name in [self._only.name, *beside])
            return

        visited: set[str] = set()
        for folder, subfolders, names in os.walk(self._root, onerror=closed.append, followlinks=True):
            real = os.path.realpath(folder)
            if real in visited:
                subfolders.clear()
                continue
            visited.add(real)

            subfolders[:] = sorted(name for name in subfolders if not is_hidden(name))
            yield from ((folder, name) for name in sorted(names))

    def _describe(self, file: Path) -> Entry:
        return checked_entry(self._relative(file), *_stamp_and_problem(file))

    def _relative(self, file: Path) -> str:
        return file.relative_to(self._root).as_posix()


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(_unreadable(error)) from error


def _unreadable(error: OSError) -> str:
    return _("Cannot read the file: %(cause)s.", cause=cause_of(error))


def _stamp_and_problem(file: Path) -> tuple[str, str]:
    try:
        status = file.stat()
    except OSError as error:
        return "", _unreadable(error)
    return (
        (f"{status.st_size}:{status.st_mtime_ns}", "")
        if stat.S_ISREG(status.st_mode)
        else ("", _("Not an ordinary file."))
    )
