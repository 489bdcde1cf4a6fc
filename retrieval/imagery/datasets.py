"""Opens one raster file with GDAL.

A file must not make GDAL open another path or address. So each is opened by one named driver, GDAL is told that
nothing lies beside it, and windows are read at full resolution: a file can name any address for its overviews.
"""

import contextvars
import io
import os
import warnings
import weakref
from functools import cached_property
from posixpath import basename
from typing import Any

import numpy as np
import rasterio
from rasterio.errors import NodataShadowWarning, NotGeoreferencedWarning, RasterioError

from retrieval.errors import InputError
from retrieval.imagery.addresses import is_address, shown
from retrieval.imagery.files import MAX_FILE_BYTES, Files, suffix_of
from retrieval.wording import _

os.environ.update(GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR", GDAL_PAM_ENABLED="NO")
os.environ.setdefault("GDAL_CACHEMAX", "256")
os.environ.setdefault("CPL_LOG", os.devnull)  # Its errors reach us as exceptions, and its warnings are noise.
warnings.simplefilter("ignore", NotGeoreferencedWarning)
warnings.simplefilter("ignore", NodataShadowWarning)

DRIVERS = {".tif": "GTiff", ".tiff": "GTiff", ".jp2": "JP2OpenJPEG"}
# These are unpacked from the top, a row at a time.
PHOTO_DRIVERS = {".jpg": "JPEG", ".jpeg": "JPEG", ".jpe": "JPEG", ".jfif": "JPEG", ".png": "PNG"}
STREAM_NAME = "stream.tif"


class Source:
    """A file that is opened when it is first needed: a band in a zip or on a server costs memory and time."""

    def __init__(self, files: Files, path: str) -> None:
        self._files, self.path = files, path
        self._driver = (DRIVERS | PHOTO_DRIVERS).get(suffix_of(path), "GTiff")

    @property
    def is_slow(self) -> bool:
        """To reach a window of."""
        return is_address(self.path) or self._driver in PHOTO_DRIVERS.values()

    @cached_property
    def dataset(self) -> Any:
        try:
            dataset = self._open()
        except RasterioError as error:
            kind = self._driver if self._driver in PHOTO_DRIVERS.values() else _("TIFF or JPEG 2000")
            raise InputError(
                _("%(name)s is not a whole %(kind)s file.", name=basename(shown(self.path)), kind=kind)
            ) from error

        if not dataset.count or dataset.dtypes[0].startswith("complex"):
            raise InputError(_("The raster has no bands of real numbers."))
        block = np.prod(dataset.block_shapes[0], dtype=float) * dataset.count * np.dtype(dataset.dtypes[0]).itemsize
        if block > MAX_FILE_BYTES:
            raise InputError(_("The raster is stored in blocks too large to read. Save it tiled."))
        return dataset

    def _open(self) -> Any:
        """JPEG 2000 cannot be streamed: its driver opens the file again from threads that rasterio knows nothing of."""
        if not is_address(self.path):
            return rasterio.open(self._files.locate(self.path), driver=self._driver)

        stream = self._files.stream(self.path) if self._driver == "GTiff" else io.BytesIO(self._files.read(self.path))
        return rasterio.open(stream, driver=self._driver) if isinstance(stream, io.BytesIO) else self._streamed()

    def _streamed(self) -> Any:
        files, path = self._files, self.path

        def opener(name: str, mode: str = "rb") -> Any:
            if name != STREAM_NAME:
                raise FileNotFoundError(name)
            return files.stream(path)

        # rasterio keeps the opener in a context variable, which it needs again to close, on whichever thread.
        context = contextvars.Context()
        dataset = context.run(rasterio.open, STREAM_NAME, driver=self._driver, opener=opener)
        weakref.finalize(self, context.run, dataset.close)
        return dataset
