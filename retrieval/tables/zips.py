"""Opens the zips that workbooks and Shapefiles come in."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from retrieval.errors import InputError
from retrieval.tables.cells import check_unpacked
from retrieval.wording import _

ZIP = b"PK\x03\x04"


@contextmanager
def opened_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    """Its members have been tested, so no reader finds more in one than it claims to hold."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked(sum(member.file_size for member in archive.infolist()))
            if archive.testzip() is not None:
                raise zipfile.BadZipFile
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError, ValueError):
        raise InputError(_("The file is damaged, or has a password.")) from None
