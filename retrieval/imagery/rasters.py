"""Reads GeoTIFF and JPEG 2000 scenes by windows, from one file or from one file for each band.

A file must not make GDAL open another path or address. So each is opened by one named driver, GDAL is told that
nothing lies beside it, and windows are read at full resolution: a file can name any address for its overviews.
"""

import os
import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from math import ceil
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.enums import MaskFlags
from rasterio.errors import NodataShadowWarning, NotGeoreferencedWarning, RasterioError

from retrieval.errors import InputError
from retrieval.imagery.archives import MAX_FILE_BYTES, Contents
from retrieval.imagery.pictures import is_mask
from retrieval.imagery.places import Grid
from retrieval.imagery.products import Product, defining_files, describe_product, metadata_file
from retrieval.imagery.tiling import Window

os.environ.update(GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR", GDAL_PAM_ENABLED="NO")
os.environ.setdefault("GDAL_CACHEMAX", "256")
os.environ.setdefault("CPL_LOG", os.devnull)  # Its errors reach us as exceptions, and its warnings are noise.
warnings.simplefilter("ignore", NotGeoreferencedWarning)
warnings.simplefilter("ignore", NodataShadowWarning)

DRIVERS = {".tif": "GTiff", ".tiff": "GTiff", ".jp2": "JP2OpenJPEG"}
UNDECLARED_FILL = -9999
STRIP_PIXELS = 4_000_000
SAMPLE_WINDOWS, SAMPLE_SIDE = 6, 96  # across and down; pixels


@dataclass(frozen=True)
class Band:
    dataset: Any
    index: int
    scale: float
    offset: float


class Raster:
    """Safe to share between threads. Bands go by name: a product's own, or their numbers from 1."""

    def __init__(self, bands: dict[str, Band], product: Product | None) -> None:
        self.bands, self.product = bands, product
        self.dataset = bands[product.true_colour[0] if product else "1"].dataset
        self.width, self.height = self.dataset.width, self.dataset.height
        self.grid = Grid(self.dataset.crs, self.dataset.transform) if self.dataset.crs else None
        self.palette = _palette(self.dataset)
        self._lock = threading.Lock()

        # What the file says that each band is. Read now: after a failed read, GDAL would raise that error here.
        self.meanings = [] if product else [meaning.name for meaning in self.dataset.colorinterp]
        self.descriptions = _descriptions(self.dataset)

        self.false_alpha = False
        if "alpha" in self.meanings:
            alpha = self.sample([str(self.meanings.index("alpha") + 1)]).data.ravel()
            self.false_alpha = not is_mask(np.unique(alpha, return_counts=True)[1])

    @property
    def is_8_bit(self) -> bool:
        return bool(self.dataset.dtypes[0] == "uint8")

    @property
    def is_photo(self) -> bool:
        """A plain TIFF with no place, which is read as JPEGs are: whole, and turned upright."""
        is_plain = self.is_8_bit and self.dataset.count <= 4 and self.dataset.driver == "GTiff"
        return is_plain and not (self.product or self.grid)

    @property
    def taken(self) -> datetime | None:
        """TIFF's own date is left aside: it says when the file was written."""
        if self.product:
            return self.product.taken
        try:
            when = datetime.fromisoformat(self.dataset.tags(ns="IMAGERY").get("ACQUISITIONDATETIME", ""))
        except ValueError:
            return None
        return when if when.tzinfo else when.replace(tzinfo=UTC)

    @property
    def metres_per_pixel(self) -> float | None:
        return self.grid.metres_per_pixel(self.width / 2, self.height / 2) if self.grid else None

    def read(self, window: Window, bands: Sequence[str], step: int = 1) -> np.ma.MaskedArray:
        """Shape (bands, height, width), scaled as the product says, and masked where there is no data.

        With a `step`, only every so many rows and columns are kept, and a window of any size needs little memory.
        """
        if unknown := [band for band in bands if band not in self.bands]:
            raise InputError(f"The scene has no band {unknown[0]}. It has {', '.join(self.bands)}.")

        return self._read(window, [self.bands[band] for band in bands], step)

    def _read(self, window: Window, bands: Sequence[Band], step: int) -> np.ma.MaskedArray:
        rows = step * max(1, STRIP_PIXELS // (window.width * step))
        if window.height > rows:
            bottom = window.y + window.height
            strips = (window._replace(y=top, height=min(rows, bottom - top)) for top in range(window.y, bottom, rows))
            return np.ma.concatenate([self._read(strip, bands, step) for strip in strips], axis=1)

        try:
            with self._lock:
                layers = [self._read_band(window, band, step) for band in bands]
        except (RasterioError, CPLE_BaseError) as error:
            raise InputError("The raster is damaged or cut short.") from error

        values, missing = (np.stack(part) for part in zip(*layers, strict=True))
        # Dark water can hold the no-data value in one band, and is still water.
        missing = missing.all(axis=0) | ~np.isfinite(values).all(axis=0)
        return np.ma.MaskedArray(values, np.broadcast_to(missing, values.shape))

    def sample(self, bands: Sequence[str]) -> np.ma.MaskedArray:
        """Shape (bands, pixels), from small windows all over the scene."""
        width, height = min(SAMPLE_SIDE, self.width), min(SAMPLE_SIDE, self.height)
        xs, ys = (
            np.linspace(0, length - side, min(SAMPLE_WINDOWS, ceil(length / side)), dtype=int).tolist()
            for length, side in ((self.width, width), (self.height, height))
        )
        parts = [self.read(Window(x, y, width, height), bands).reshape(len(bands), -1) for y in ys for x in xs]
        return np.ma.concatenate(parts, axis=1)

    def _read_band(self, window: Window, band: Band, step: int) -> tuple[np.ndarray, np.ndarray]:
        """A band of another resolution gives its nearest pixels."""
        dataset = band.dataset
        rows = ((np.arange(0, window.height, step) + window.y + 0.5) * dataset.height / self.height).astype(int)
        columns = ((np.arange(0, window.width, step) + window.x + 0.5) * dataset.width / self.width).astype(int)
        area = ((int(rows[0]), int(rows[-1]) + 1), (int(columns[0]), int(columns[-1]) + 1))

        values = dataset.read(band.index, window=area, out_dtype=np.float32)
        flags = dataset.mask_flag_enums[band.index - 1]
        if MaskFlags.all_valid in flags or (MaskFlags.alpha in flags and self.false_alpha):
            # Landsat and Sentinel-2 fill with zero, and do not always declare it.
            missing = values == 0 if self.product else np.zeros(values.shape, dtype=bool)
        else:
            missing = dataset.read_masks(band.index, window=area) == 0

        if values.shape != (len(rows), len(columns)):
            nearest = np.ix_(rows - rows[0], columns - columns[0])
            values, missing = values[nearest], missing[nearest]
        return values * band.scale + band.offset, missing | (values <= UNDECLARED_FILL)


def is_raster(path: str, parts: Sequence[str]) -> bool:
    return bool(parts) or PurePosixPath(path).suffix.lower() in DRIVERS


def open_raster(contents: Contents, path: str, parts: Sequence[str] = ()) -> Raster:
    """`parts` are the files of a product, where `path` is only its name."""
    try:
        return _open_raster(contents, path, parts)
    except InputError:
        raise
    except Exception as error:  # GDAL and rasterio raise many types on a damaged header.
        raise InputError(f"The raster's header cannot be read: {error}") from error


def is_one_scene(contents: Contents, parts: Sequence[str]) -> bool:
    """Whether files that are named as a product's bands are so: one band each, of the same ground."""
    try:
        datasets = [_open(contents, part) for part in defining_files(parts)]
    except Exception:  # The ingest will name the cause.
        return True
    return all((one.count, one.bounds, one.crs) == (1, datasets[0].bounds, datasets[0].crs) for one in datasets)


def _open_raster(contents: Contents, path: str, parts: Sequence[str]) -> Raster:
    if not parts:
        dataset = _open(contents, path)
        bands = zip(dataset.indexes, dataset.scales, dataset.offsets, strict=True)
        return Raster({str(index): Band(dataset, index, scale, offset) for index, scale, offset in bands}, None)

    metadata = metadata_file(parts)
    try:
        product = describe_product(list(parts), contents.read(metadata).decode("latin-1") if metadata else "")
    except ValueError as error:
        raise InputError(f"{metadata} is damaged: {error}.") from error

    datasets = {}
    for name, part in product.bands.items():
        try:
            datasets[name] = _open(contents, part)
        except InputError:
            if name in product.true_colour:
                raise

    scalings = {name: (one.scales[0], one.offsets[0]) for name, one in datasets.items()} | dict(product.scaling)
    return Raster({name: Band(one, 1, *scalings[name]) for name, one in datasets.items()}, product)


def _open(contents: Contents, path: str) -> Any:
    try:
        dataset = rasterio.open(contents.locate(path), driver=DRIVERS[PurePosixPath(path).suffix.lower()])
    except RasterioError as error:
        raise InputError(f"{PurePosixPath(path).name} is not a whole TIFF or JPEG 2000 file.") from error

    if not dataset.count or dataset.dtypes[0].startswith("complex"):
        raise InputError("The raster has no bands of real numbers.")
    block = np.prod(dataset.block_shapes[0], dtype=float) * dataset.count * np.dtype(dataset.dtypes[0]).itemsize
    if block > MAX_FILE_BYTES:
        raise InputError("The raster is stored in blocks too large to read. Save it tiled.")
    return dataset


def _descriptions(dataset: Any) -> list[str]:
    try:
        return [(text or "").strip().lower() for text in dataset.descriptions]
    except UnicodeDecodeError:
        return []


def _palette(dataset: Any) -> np.ndarray | None:
    if dataset.colorinterp[0].name != "palette":
        return None

    colours = dataset.colormap(1)
    return np.array([colours.get(value, (0, 0, 0))[:3] for value in range(max(colours) + 1)], dtype=np.uint8)
