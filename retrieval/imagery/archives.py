"""Lists and reads the image files of a folder or a zip, in place."""

import glob
import hashlib
import io
import lzma
import os
import posixpath
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO, Protocol

import charset_normalizer

from retrieval.errors import InputError
from retrieval.imagery.addresses import is_address, shown
from retrieval.imagery.products import defining_files, group_band_files, is_metadata
from retrieval.imagery.sentinel import product_folder, without_by_products
from retrieval.imagery.world_files import NO_PRJ, is_side_file, side_files, world_file

READABLE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".jp2"})
# Listed as skipped, so that nobody takes them for ingested. Any other file is not imagery, and is passed over.
OTHER_SUFFIXES = frozenset(
    {".avif", ".bmp", ".dng", ".gif", ".heic", ".heif", ".j2k", ".jxl", ".zip"}
    | {".asc", ".ecw", ".hdf", ".img", ".nc", ".nitf", ".ntf", ".sid", ".vrt"}
)
FORMAT_NAMES = "JPEG, PNG, WebP, TIFF or JPEG 2000"
MAX_FILE_BYTES = 512 * 2**20
MAX_PATH_BYTES = 1000
JSON_SUFFIXES = frozenset({".json", ".geojson"})
ZIP_LOCKED_FLAG, ZIP_UTF8_FLAG = 0x1, 0x800
ZIP_HEADER = struct.Struct("<26xHH")  # a member's data follows its name and an extra field, of these lengths


@dataclass(frozen=True)
class Entry:
    path: str
    stamp: str = ""  # differs when the content may have changed
    problem: str = ""
    parts: tuple[str, ...] = ()  # all its files, if it has several; `path` may then be only its name
    stac: dict[str, Any] = field(default_factory=dict)  # its `Description`


class Files(Protocol):
    def read(self, path: str) -> bytes: ...

    def stream(self, path: str) -> AbstractContextManager[IO[bytes]]: ...

    def locate(self, path: str) -> Path | str | BinaryIO:
        """For GDAL to read a part at a time. A file that is not compressed may then be of any size."""

    def size(self, path: str) -> int: ...

    def stamp(self, path: str) -> str:
        """As in its entry, or empty if the file is gone."""

    def digest(self, path: str) -> str: ...


class Contents(Files, Protocol):
    """What is in a folder or a zip."""

    def entries(self) -> Iterator[Entry]: ...

    def json_files(self) -> Iterator[str]: ...

    def shortest(self, path: str) -> str:
        """One spelling for each file: relative to the archive, if it lies inside."""

    def is_under(self, path: str, folder: Path) -> bool:
        """Whether it is a file of its own, on the disk under `folder`."""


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


def open_archive(path: Path) -> Contents:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error

    if stat.S_ISDIR(status.st_mode) or path.suffix.lower() in READABLE_SUFFIXES | JSON_SUFFIXES:
        return Folder(path)
    if path.suffix.lower() == ".zip":
        return _open_zip(path, status.st_mtime_ns)
    raise InputError(f"{path} is not a folder, a zip, a STAC file, or a {FORMAT_NAMES} image.")


class Folder:
    """A folder with all that is under it, or one image or STAC file on its own."""

    def __init__(self, path: Path) -> None:
        self._only = None if path.is_dir() else path
        self._root = path.parent if self._only else path

    def entries(self) -> Iterator[Entry]:
        closed: list[OSError] = []
        files = (Path(folder, name) for folder, name in self._walk(closed) if is_imagery(name))
        yield from _scenes(map(self._describe, files))

        for error in closed:
            yield _entry(self._relative(Path(error.filename)), problem=f"Cannot open this folder: {error.strerror}.")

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
        return _digest(self.stream(path))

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

            subfolders[:] = sorted(name for name in subfolders if not _is_hidden(name))
            yield from ((folder, name) for name in sorted(names))

    def _describe(self, file: Path) -> Entry:
        return _entry(self._relative(file), *_stamp_and_problem(file))

    def _relative(self, file: Path) -> str:
        return file.relative_to(self._root).as_posix()


class Zip:
    """Members are read straight from the zip, so no name in it can place a file on the disk."""

    def __init__(self, path: Path) -> None:
        try:
            self._path, self._zip = path, zipfile.ZipFile(path)
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise InputError(f"{path.name} is not a whole zip file.") from error

        members = [member for member in self._zip.infolist() if not member.is_dir()]
        self._members = dict(zip(member_names(members), members, strict=True))

    def entries(self) -> Iterator[Entry]:
        return _scenes(self._files(is_imagery))

    def json_files(self) -> Iterator[str]:
        return (entry.path for entry in self._files(is_json) if not entry.problem)

    def read(self, path: str) -> bytes:
        check_size(self.size(path))
        with self.stream(path) as stream:
            return stream.read(self.size(path))

    @contextmanager
    def stream(self, path: str) -> Iterator[IO[bytes]]:
        member = self._member(path)
        if not _is_stored(member):
            check_size(member.file_size)
        try:
            with self._zip.open(member) as stream:
                yield stream
        except NotImplementedError as error:
            raise InputError("The zip uses a compression that cannot be read. Unpack it first.") from error
        except RuntimeError as error:
            raise InputError("The zip is locked with a password. Unpack it first.") from error
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError) as error:
            raise InputError("This part of the zip is damaged.") from error

    def locate(self, path: str) -> str | BinaryIO:
        member = self._member(path)
        if not _is_stored(member) or not member.file_size:
            return io.BytesIO(self.read(path))

        # Opening the member checks its header.
        with self.stream(path), self._path.open("rb") as file:
            file.seek(member.header_offset)
            start = member.header_offset + ZIP_HEADER.size + sum(ZIP_HEADER.unpack(file.read(ZIP_HEADER.size)))
        return f"/vsisubfile/{start}_{member.file_size},{self._path}"

    def size(self, path: str) -> int:
        return self._member(path).file_size

    def stamp(self, path: str) -> str:
        member = self._members.get(path)
        return f"{member.file_size}:{member.CRC}" if member else ""

    def digest(self, path: str) -> str:
        return _digest(self.stream(path))

    def shortest(self, path: str) -> str:
        return posixpath.normpath(path)

    def is_under(self, path: str, folder: Path) -> bool:
        return False

    def _files(self, is_wanted: Callable[[str], bool]) -> Iterator[Entry]:
        """In the order of a walk through folders."""
        for name in sorted(self._members, key=lambda name: (name.split("/")[:-1], name)):
            parts = PurePosixPath(name).parts
            if parts and is_wanted(parts[-1]) and not any(map(_is_hidden, parts)):
                escapes = parts[0] == "/" or ".." in parts or is_address(name)
                yield _entry(name, self.stamp(name), "The name leads out of the zip." if escapes else "")

    def _member(self, path: str) -> zipfile.ZipInfo:
        if path not in self._members:
            raise InputError("The file is no longer in the zip.")
        return self._members[path]


@lru_cache(maxsize=8)
def _open_zip(path: Path, modified: int) -> Zip:
    return Zip(path)


def member_names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Chinese Windows writes names in GBK, and macOS in UTF-8, without saying so."""
    unmarked = {m: m.orig_filename.encode("cp437") for m in members if not m.flag_bits & ZIP_UTF8_FLAG}
    sample = b"\n".join(name for name in unmarked.values() if not name.isascii())
    guess = charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "gb18030"], threshold=1.0).best()
    encoding = guess.encoding if guess else "cp437"

    names = (unmarked[m].decode(encoding, "replace") if m in unmarked else m.filename for m in members)
    return [name.replace("\\", "/").removeprefix("./") for name in names]


def _is_stored(member: zipfile.ZipInfo) -> bool:
    """As it is, so that it can be read in place."""
    is_plain = member.compress_type == zipfile.ZIP_STORED and not member.flag_bits & ZIP_LOCKED_FLAG
    return is_plain and member.compress_size == member.file_size


def _scenes(files: Iterable[Entry]) -> Iterator[Entry]:
    """The entries with the files of each product made into one, and each image joined by its world file."""
    for _, folder in groupby(files, lambda entry: product_folder(entry.path)):
        yield from _scenes_of_a_folder({entry.path: entry for entry in folder})


def _scenes_of_a_folder(files: dict[str, Entry]) -> Iterator[Entry]:
    paths = without_by_products(files)
    products = group_band_files(path for path in paths if not files[path].problem)
    beside = {path.lower(): path for path in paths if is_side_file(path) and not files[path].problem}

    def joined(name: str, parts: list[str]) -> Entry:
        return Entry(name, " ".join(files[part].stamp for part in parts), parts=tuple(parts))

    for name, parts in products.items():
        yield joined(name, parts + side_files(defining_files(parts)[0], beside))

    in_products = {part for parts in products.values() for part in parts}
    for path in paths:
        if path in in_products or is_metadata(path) or is_side_file(path):
            continue

        world = world_file(path, beside) if beside and not files[path].problem else None
        placing = side_files(path, beside) if world else []
        yield joined(path, [path, *placing]) if placing else files[path]
        if world and not placing:
            yield Entry(world, problem=NO_PRJ, parts=(path,))


def _digest(opened: AbstractContextManager[Any]) -> str:
    with opened as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read the file: {error.strerror}.") from error


def _stamp_and_problem(file: Path) -> tuple[str, str]:
    try:
        status = file.stat()
    except OSError as error:
        return "", f"Cannot read the file: {error.strerror}."
    return (
        (f"{status.st_size}:{status.st_mtime_ns}", "")
        if stat.S_ISREG(status.st_mode)
        else ("", "Not an ordinary file.")
    )


def _entry(path: str, stamp: str = "", problem: str = "") -> Entry:
    raw = os.fsencode(path)
    printable = raw[:MAX_PATH_BYTES].decode("utf-8", "backslashreplace").replace("\0", "")
    if len(raw) > MAX_PATH_BYTES:
        problem = f"The path is longer than {MAX_PATH_BYTES} bytes."
    elif printable != path:
        problem = "The name is not valid UTF-8. Rename the file."
    elif not problem and (suffix := suffix_of(path)) in OTHER_SUFFIXES:
        problem = "A zip is read only when it is added by itself." if suffix == ".zip" else _other_format(suffix)
    return Entry(printable, stamp, problem)


def storable(text: str, most_bytes: int = MAX_PATH_BYTES) -> str:
    """Less what a database cannot hold, though JSON can."""
    return text.encode(errors="ignore")[:most_bytes].decode(errors="ignore").replace("\0", "")


def _other_format(suffix: str) -> str:
    return f"{suffix[1:].upper()} files cannot be read. Save it as JPEG, PNG, WebP or TIFF."


def _is_hidden(name: str) -> bool:
    return name != ".." and (name.startswith(".") or name in {"__MACOSX", "@eaDir", "$RECYCLE.BIN"})


def is_imagery(name: str) -> bool:
    """An image, or a file that says when or where one was taken."""
    suffix = suffix_of(name)
    is_known = suffix in READABLE_SUFFIXES or suffix in OTHER_SUFFIXES or is_metadata(name) or is_side_file(name)
    return is_known and not _is_hidden(name)


def is_json(name: str) -> bool:
    return suffix_of(name) in JSON_SUFFIXES and not _is_hidden(name)


def check_size(size: int, most: int | None = None) -> None:
    most = most or MAX_FILE_BYTES
    if size > most:
        raise InputError(f"The file is {size / 2**20:,.0f} MB; the limit is {most // 2**20} MB.")
