"""Lists and reads a zip."""

import io
import lzma
import posixpath
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO

import charset_normalizer

from retrieval.errors import InputError
from retrieval.imagery.addresses import is_address
from retrieval.imagery.entries import Entry, as_scenes, checked_entry, is_hidden, is_imagery, is_json
from retrieval.imagery.files import check_size, sha256_of
from retrieval.wording import _

ZIP_LOCKED_FLAG, ZIP_UTF8_FLAG = 0x1, 0x800
ZIP_HEADER = struct.Struct("<26xHH")  # a member's data follows its name and an extra field, of these lengths


class Zip:
    """Members are read straight from the zip, so no name in it can place a file on the disk."""

    def __init__(self, path: Path) -> None:
        try:
            self._path, self._zip = path, zipfile.ZipFile(path)
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise InputError(_("%(name)s is not a whole zip file.", name=path.name)) from error

        members = [member for member in self._zip.infolist() if not member.is_dir()]
        self._members = dict(zip(member_names(members), members, strict=True))

    def entries(self) -> Iterator[Entry]:
        return as_scenes(self._files(is_imagery))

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
            raise InputError(_("The zip uses a compression that cannot be read. Unpack it first.")) from error
        except RuntimeError as error:
            raise InputError(_("The zip is locked with a password. Unpack it first.")) from error
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError) as error:
            raise InputError(_("This part of the zip is damaged.")) from error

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
        return sha256_of(self.stream(path))

    def shortest(self, path: str) -> str:
        return posixpath.normpath(path)

    def is_under(self, path: str, folder: Path) -> bool:
        return False

    def _files(self, is_wanted: Callable[[str], bool]) -> Iterator[Entry]:
        """In the order of a walk through folders."""
        for name in sorted(self._members, key=lambda name: (name.split("/")[:-1], name)):
            parts = PurePosixPath(name).parts
            if parts and is_wanted(parts[-1]) and not any(map(is_hidden, parts)):
                escapes = parts[0] == "/" or ".." in parts or is_address(name)
                yield checked_entry(name, self.stamp(name), _("The name leads out of the zip.") if escapes else "")

    def _member(self, path: str) -> zipfile.ZipInfo:
        if path not in self._members:
            raise InputError(_("The file is no longer in the zip."))
        return self._members[path]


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
