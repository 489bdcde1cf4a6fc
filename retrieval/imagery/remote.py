"""Reads files over HTTP, from allowed addresses only. GDAL never gets an address: it would follow any redirect."""

import hashlib
import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from http.client import HTTPException, HTTPResponse
from typing import Any, BinaryIO
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from retrieval.errors import InputError
from retrieval.imagery.addresses import allowed_address, is_address, shown
from retrieval.imagery.files import MAX_FILE_BYTES, Files, check_size
from retrieval.wording import _

TIMEOUT_SECONDS = 30
TRIES = 3
FRESH_SECONDS = 60  # for which a file is taken not to have changed, so that showing a chip asks nothing
LEAST_RANGE = 2**18
WHOLE_UP_TO = 2**22


@dataclass(frozen=True)
class Version:
    size: int
    mark: str  # the server's word for this state of the file
    has_ranges: bool


@dataclass(frozen=True)
class Remote:
    """Files by their addresses."""

    prefixes: tuple[str, ...]

    def read(self, path: str, most: int = MAX_FILE_BYTES) -> bytes:
        with self.get(path) as reply:
            check_size(reply.length or 0, most)
            data = reply.read(most + 1) if reply.length is None else reply.read()
        check_size(len(data), most)
        return data

    def stream(self, path: str) -> BinaryIO:
        if not self._is_read_in_parts(path):
            return io.BytesIO(self.read(path))
        return io.BufferedReader(Ranges(self, path), LEAST_RANGE)

    def locate(self, path: str) -> BinaryIO:
        return self.stream(path)

    def size(self, path: str) -> int:
        return self.version(path).size

    def stamp(self, path: str) -> str:
        try:
            version = self.version(path)
        except InputError:
            return ""
        return f"{version.size}:{version.mark}"

    def digest(self, path: str) -> str:
        """A large file is known by its address, its size and three parts. A COG's start lists the size of each tile."""
        if not self._is_read_in_parts(path):
            return hashlib.sha256(self.read(path)).hexdigest()

        size = self.size(path)
        parts = [self.part(path, start, LEAST_RANGE) for start in (0, size // 2, size - LEAST_RANGE)]
        return hashlib.sha256(b"".join([f"{shown(path)} {size} ".encode(), *parts])).hexdigest()

    def version(self, path: str) -> Version:
        return _version(self, path, int(time.monotonic() / FRESH_SECONDS))

    def part(self, path: str, start: int, length: int) -> bytes:
        with self.get(path, Range=f"bytes={start}-{start + length - 1}") as reply:
            is_as_asked = reply.headers.get("Content-Range", "").startswith(f"bytes {start}-")
            data = reply.read(length) if is_as_asked else b""
        if not data:
            raise InputError(_("%(address)s did not send the part that was asked for.", address=shown(path)))
        return data

    def _is_read_in_parts(self, path: str) -> bool:
        return self.version(path).has_ranges and self.size(path) > WHOLE_UP_TO

    @contextmanager
    def get(self, path: str, **headers: str) -> Iterator[HTTPResponse]:
        request = Request(allowed_address(path, self.prefixes), headers={"User-Agent": "Terrasift", **headers})
        try:
            with build_opener(CheckedRedirects(self.prefixes)).open(request, timeout=TIMEOUT_SECONDS) as reply:
                yield reply
        except HTTPError as error:
            raise InputError(_("%(address)s answered %(status)s.", address=shown(path), status=error.code)) from error
        except (OSError, HTTPException, ValueError) as error:
            raise InputError(
                _(
                    "%(address)s cannot be reached: %(cause)s.",
                    address=shown(path),
                    cause=getattr(error, "reason", error),
                )
            ) from error


@dataclass(frozen=True)
class LocalOrRemote:
    """An archive's own files, and those at the addresses that its STAC files give."""

    local: Files
    remote: Remote

    def read(self, path: str) -> bytes:
        return self._holder(path).read(path)

    def stream(self, path: str) -> Any:
        return self._holder(path).stream(path)

    def locate(self, path: str) -> Any:
        return self._holder(path).locate(path)

    def size(self, path: str) -> int:
        return self._holder(path).size(path)

    def stamp(self, path: str) -> str:
        return self._holder(path).stamp(path)

    def digest(self, path: str) -> str:
        return self._holder(path).digest(path)

    def _holder(self, path: str) -> Files:
        return self.remote if is_address(path) else self.local


class CheckedRedirects(HTTPRedirectHandler):
    def __init__(self, prefixes: tuple[str, ...]) -> None:
        self._prefixes = prefixes

    def redirect_request(self, req: Request, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Request | None:
        try:
            return super().redirect_request(req, fp, code, msg, headers, allowed_address(newurl, self._prefixes))
        except InputError as error:
            fp.close()
            raise InputError(
                _("%(address)s leads elsewhere. %(cause)s", address=shown(req.full_url), cause=error)
            ) from error


class Ranges(io.RawIOBase):
    """A remote file that is fetched as it is read."""

    def __init__(self, remote: Remote, path: str) -> None:
        self._remote, self._path = remote, path
        self._size, self._position = remote.size(path), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        """An error cannot be raised through GDAL, so a failure reads as the file's end."""
        length = min(len(buffer), self._size - self._position)
        for _try in range(TRIES if length > 0 else 0):
            try:
                data = self._remote.part(self._path, self._position, length)
            except InputError:
                continue
            buffer[: len(data)] = data
            self._position += len(data)
            return len(data)
        return 0


@lru_cache(maxsize=4096)
def _version(remote: Remote, path: str, period: int) -> Version:
    """Asked with GET, since a signed address is often good for that alone."""
    with remote.get(path, Range="bytes=0-0") as reply:
        total = reply.headers.get("Content-Range", "").rpartition("/")[2]
        mark = ascii(reply.headers.get("ETag") or reply.headers.get("Last-Modified"))
        return Version(int(total), mark, True) if total.isdecimal() else Version(reply.length or 0, mark, False)
