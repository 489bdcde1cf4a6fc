"""Lists and reads the image files of a folder or a zip, in place."""

import hashlib
import io
import lzma
import os
import stat
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path, PurePosixPath
from posixpath import dirname
from typing import BinaryIO, Protocol

import charset_normalizer

from retrieval.errors import InputError
from retrieval.imagery.products import group_band_files

READABLE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".jp2"})
# Listed as skipped, so that nobody takes them for ingested. Any other file is not imagery, and is passed over.
OTHER_SUFFIXES = frozenset(
    {".avif", ".bmp", ".dng", ".gif", ".heic", ".heif", ".j2k", ".jxl", ".zip"}
    | {".asc", ".ecw", ".hdf", ".img", ".nc", ".nitf", ".ntf", ".sid", ".vrt"}
)
MAX_FILE_BYTES = 512 * 2**20
MAX_PATH_BYTES = 1000
METADATA_ENDING = "_mtl.txt"
ZIP_UTF8_FLAG = 0x800


@dataclass(frozen=True)
class Entry:
    path: str
    stamp: str = ""  # differs when the content may have changed
    problem: str = ""
    parts: tuple[str, ...] = ()  # the files of a product that has one for each band; `path` is then its name


class Contents(Protocol):
    """What is in a folder or a zip."""

    def entries(self) -> Iterator[Entry]: ...

    def read(self, path: str) -> bytes: ...

    def locate(self, path: str) -> Path | BinaryIO:
        """For reading a part at a time. A file in a folder may then be of any size."""

    def stamp(self, path: str) -> str:
        """As in its entry, or empty if the file is gone."""


def digest(contents: Contents, paths: Sequence[str]) -> str:
    """The SHA-256 of one file, or of the digests of several."""
    digests = [_digest(contents.locate(path)) for path in paths]
    return digests[0] if len(paths) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()


def stamp_of(contents: Contents, paths: Sequence[str]) -> str:
    return " ".join(map(contents.stamp, paths))


def open_archive(path: Path) -> Contents:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error

    if stat.S_ISDIR(status.st_mode) or path.suffix.lower() in READABLE_SUFFIXES:
        return Folder(path)
    if path.suffix.lower() == ".zip":
        return _open_zip(path, status.st_mtime_ns)
    raise InputError(f"{path} is not a folder, a zip, or a JPEG, PNG, WebP or TIFF image.")


class Folder:
    """A folder with all that is under it, or one image on its own."""

    def __init__(self, path: Path) -> None:
        self._only = None if path.is_dir() else path
        self._root = path.parent if self._only else path

    def entries(self) -> Iterator[Entry]:
        if self._only:
            yield self._describe(self._only)
            return

        visited: set[str] = set()
        closed: list[OSError] = []
        for folder, subfolders, names in os.walk(self._root, onerror=closed.append, followlinks=True):
            real = os.path.realpath(folder)
            if real in visited:
                subfolders.clear()
                continue
            visited.add(real)

            subfolders[:] = sorted(name for name in subfolders if not _is_hidden(name))
            yield from _scenes(self._describe(Path(folder, name)) for name in sorted(names) if is_imagery(name))

        for error in closed:
            yield _entry(self._relative(Path(error.filename)), problem=f"Cannot open this folder: {error.strerror}.")

    def read(self, path: str) -> bytes:
        file = self._root / path
        try:
            _check_size(file.stat().st_size)
            return file.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read the file: {error.strerror}.") from error

    def locate(self, path: str) -> Path:
        return self._root / path

    def stamp(self, path: str) -> str:
        return self._describe(self._root / path).stamp

    def _describe(self, file: Path) -> Entry:
        try:
            status = file.stat()
        except OSError as error:
            return _entry(self._relative(file), problem=f"Cannot read the file: {error.strerror}.")

        problem = "" if stat.S_ISREG(status.st_mode) else "Not an ordinary file."
        return _entry(self._relative(file), f"{status.st_size}:{status.st_mtime_ns}", problem)

    def _relative(self, file: Path) -> str:
        return file.relative_to(self._root).as_posix()


class Zip:
    """Members are read straight from the zip, so no name in it can place a file on the disk."""

    def __init__(self, path: Path) -> None:
        try:
            self._zip = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise InputError(f"{path.name} is not a whole zip file.") from error

        members = [member for member in self._zip.infolist() if not member.is_dir()]
        self._members = dict(zip(_member_names(members), members, strict=True))

    def entries(self) -> Iterator[Entry]:
        for _, entries in groupby(self._files(), lambda entry: dirname(entry.path)):
            yield from _scenes(entries)

    def locate(self, path: str) -> BinaryIO:
        return io.BytesIO(self.read(path))

    def _files(self) -> Iterator[Entry]:
        for name in sorted(self._members, key=lambda name: (dirname(name), name)):
            parts = PurePosixPath(name).parts
            if parts and is_imagery(parts[-1]) and not any(map(_is_hidden, parts)):
                escapes = parts[0] == "/" or ".." in parts
                yield _entry(name, self.stamp(name), "The name leads out of the zip." if escapes else "")

    def read(self, path: str) -> bytes:
        member = self._members.get(path)
        if member is None:
            raise InputError("The file is no longer in the zip.")

        _check_size(member.file_size)
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size)
        except NotImplementedError as error:
            raise InputError("The zip uses a compression that cannot be read. Unpack it first.") from error
        except RuntimeError as error:
            raise InputError("The zip is locked with a password. Unpack it first.") from error
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError) as error:
            raise InputError("This part of the zip is damaged.") from error

    def stamp(self, path: str) -> str:
        member = self._members.get(path)
        return f"{member.file_size}:{member.CRC}" if member else ""


@lru_cache(maxsize=8)
def _open_zip(path: Path, modified: int) -> Zip:
    return Zip(path)


def _member_names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Chinese Windows writes names in GBK, and macOS in UTF-8, without saying so."""
    unmarked = {m: m.orig_filename.encode("cp437") for m in members if not m.flag_bits & ZIP_UTF8_FLAG}
    sample = b"\n".join(name for name in unmarked.values() if not name.isascii())
    guess = charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "gb18030"], threshold=1.0).best()
    encoding = guess.encoding if guess else "cp437"

    names = (unmarked[m].decode(encoding, "replace") if m in unmarked else m.filename for m in members)
    return [name.replace("\\", "/").removeprefix("./") for name in names]


def _scenes(folder: Iterable[Entry]) -> Iterator[Entry]:
    """The entries of one folder, with the files of each product made into one."""
    files = {entry.path: entry for entry in folder}
    for name, parts in group_band_files(path for path, entry in files.items() if not entry.problem).items():
        yield Entry(name, " ".join(files.pop(part).stamp for part in parts), parts=tuple(parts))
    yield from (entry for path, entry in files.items() if not path.lower().endswith(METADATA_ENDING))


def _digest(source: Path | BinaryIO) -> str:
    try:
        with source.open("rb") if isinstance(source, Path) else source as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    except OSError as error:
        raise InputError(f"Cannot read the file: {error.strerror}.") from error


def _entry(path: str, stamp: str = "", problem: str = "") -> Entry:
    raw = os.fsencode(path)
    printable = raw[:MAX_PATH_BYTES].decode("utf-8", "backslashreplace").replace("\0", "")
    if len(raw) > MAX_PATH_BYTES:
        problem = f"The path is longer than {MAX_PATH_BYTES} bytes."
    elif printable != path:
        problem = "The name is not valid UTF-8. Rename the file."
    elif not problem and (suffix := PurePosixPath(path).suffix.lower()) in OTHER_SUFFIXES:
        problem = "A zip is read only when it is added by itself." if suffix == ".zip" else _other_format(suffix)
    return Entry(printable, stamp, problem)


def _other_format(suffix: str) -> str:
    return f"{suffix[1:].upper()} files cannot be read. Save it as JPEG, PNG, WebP or TIFF."


def _is_hidden(name: str) -> bool:
    return name != ".." and (name.startswith(".") or name in {"__MACOSX", "@eaDir", "$RECYCLE.BIN"})


def is_imagery(name: str) -> bool:
    suffix = PurePosixPath(name).suffix.lower()
    is_known = suffix in READABLE_SUFFIXES or suffix in OTHER_SUFFIXES or name.lower().endswith(METADATA_ENDING)
    return is_known and not _is_hidden(name)


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"The file is {size / 2**20:,.0f} MB; the limit is {MAX_FILE_BYTES // 2**20} MB.")
