"""Reads raster scenes by windows, from one file or from one file for each band."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from math import ceil
from typing import Any

import numpy as np
from rasterio._err import CPLE_BaseError
from rasterio.enums import MaskFlags
from rasterio.errors import RasterioError

from retrieval.errors import InputError
from retrieval.imagery.addresses import is_address
from retrieval.imagery.datasets import DRIVERS, Source
from retrieval.imagery.descriptions import TRUE_COLOUR, Description, Layer
from retrieval.imagery.entries import READABLE_SUFFIXES
from retrieval.imagery.files import Files, suffix_of
from retrieval.imagery.pictures import is_mask
from retrieval.imagery.places import Grid
from retrieval.imagery.products import Product, defining_files, describe_product
from retrieval.imagery.tiling import Window
from retrieval.imagery.world_files import is_side_file, read_grid
from retrieval.wording import _

UNDECLARED_FILL = -9999
STRIP_PIXELS = 4_000_000
SAMPLE_WINDOWS, SAMPLE_SIDE = 6, 96  # across and down; pixels


@dataclass(frozen=True)
class Band:
    source: Source
    index: int
    told: Layer  # what a product's metadata or a STAC item says of it, which outranks the file

    @property
    def dataset(self) -> Any:
        return self.source.dataset

    @property
    def name(self) -> str:
        """As its metadata or its file has it, if either does."""
        return self.told.name or "".join(_descriptions(self.dataset)[self.index - 1 : self.index])

    @property
    def scale(self) -> float:
        return self.dataset.scales[self.index - 1] if self.told.scale is None else self.told.scale

    @property
    def offset(self) -> float:
        return self.dataset.offsets[self.index - 1] if self.told.offset is None else self.told.offset


class Raster:
    """Safe to share between threads. Bands go by name: a product's own, or their numbers from 1."""

    def __init__(
        self, files: Files, bands: dict[str, Band], product: Product | None, description: Description | None = None
    ) -> None:
        self.bands, self.product, self._facts = bands, product, description or product
        self.source = bands[product.true_colour[0] if product else "1"].source
        self.dataset = self.source.dataset
        self.width, self.height = self.dataset.width, self.dataset.height
        self.grid = _grid(self.dataset)
        self.palette = _palette(self.dataset)
        self._lock = threading.Lock()

        self._mask = self._facts.mask if self._facts else None
        self._mask_band = self._mask and Band(Source(files, self._mask.path), 1, Layer(self._mask.path, "", 1, 0))

        # What the file says that each band is. Read now: after a failed read, GDAL would raise that error here.
        self.meanings = [] if product else [meaning.name for meaning in self.dataset.colorinterp]
        told = [band.told.name.lower() for band in bands.values()]
        self.descriptions = told if "red" in told else _descriptions(self.dataset)
        self.is_min_white = self.palette is None and "MINISWHITE" in self.dataset.tags(ns="IMAGE_STRUCTURE")

        self.false_alpha = False
        if "alpha" in self.meanings and self.dataset.driver in DRIVERS.values():
            self.false_alpha = self._is_alpha_false()

    @property
    def as_stored(self) -> "Raster":
        return self

    @property
    def properties(self) -> Mapping[str, str | float]:
        return self._facts.properties if self._facts else {}

    @property
    def is_8_bit(self) -> bool:
        return bool(self.dataset.dtypes[0] == "uint8")

    @property
    def is_photo(self) -> bool:
        """A plain TIFF with no place, which is read as JPEGs are: whole, and turned upright."""
        is_plain = self.is_8_bit and self.dataset.count <= 4 and self.dataset.driver == "GTiff"
        return is_plain and not (self.product or self.grid or self.dataset.crs or is_address(self.source.path))

    @property
    def taken(self) -> datetime | None:
        """TIFF's own date is left aside: it says when the file was written."""
        if self._facts:
            return self._facts.taken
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
            raise InputError(
                _("The scene has no band %(name)s. It has %(known)s.", name=unknown[0], known=", ".join(self.bands))
            )

        return self._read(window, [self.bands[band] for band in bands], step)

    def numbers(self, window: Window) -> np.ndarray:
        """Every band as it is stored: not scaled, and in its own type."""
        layers = []
        with self._reading():
            for band in self.bands.values():
                area, nearest = self._under(window, band, 1)
                layers.append(band.dataset.read(band.index, window=area)[nearest])
        return np.stack(layers)

    def cloud(self, window: Window, step: int = 1) -> np.ndarray | None:
        """Where the scene's mask marks cloud, if it has one."""
        if not (self._mask and self._mask_band):
            return None
        return self._mask.marks(self._read(window, [self._mask_band], step).filled(0)[0])

    def _is_alpha_false(self) -> bool:
        """It is if it is a band of its own, or hides all of a picture."""
        position = self.meanings.index("alpha")
        first, alpha = self.sample(["1", str(position + 1)]).data
        if not alpha.any():
            return bool(np.ptp(first))
        return not is_mask(np.unique(alpha, return_counts=True)[1])

    def _read(self, window: Window, bands: Sequence[Band], step: int) -> np.ma.MaskedArray:
        rows = step * max(1, STRIP_PIXELS // (window.width * step))
        if window.height > rows:
            bottom = window.y + window.height
            strips = (window._replace(y=top, height=min(rows, bottom - top)) for top in range(window.y, bottom, rows))
            return np.ma.concatenate([self._read(strip, bands, step) for strip in strips], axis=1)

        with self._reading():
            layers = [self._read_band(window, band, step) for band in bands]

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

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (RasterioError, CPLE_BaseError) as error:
            if is_address(self.source.path):
                raise InputError(_("The raster is damaged or cut short, or its server stopped answering.")) from error
            raise InputError(_("The raster is damaged or cut short.")) from error

    def _under(self, window: Window, band: Band, step: int) -> tuple[Any, Any]:
        """What to read of a band, and which of that to keep. One of another resolution gives its nearest pixels."""
        dataset = band.dataset
        rows = ((np.arange(0, window.height, step) + window.y + 0.5) * dataset.height / self.height).astype(int)
        columns = ((np.arange(0, window.width, step) + window.x + 0.5) * dataset.width / self.width).astype(int)
        area = ((int(rows[0]), int(rows[-1]) + 1), (int(columns[0]), int(columns[-1]) + 1))

        is_whole = [end - start for start, end in area] == [len(rows), len(columns)]
        return area, np.s_[:] if is_whole else np.ix_(rows - rows[0], columns - columns[0])

    def _read_band(self, window: Window, band: Band, step: int) -> tuple[np.ndarray, np.ndarray]:
        dataset, (area, nearest) = band.dataset, self._under(window, band, step)
        values = dataset.read(band.index, window=area, out_dtype=np.float32)
        flags = dataset.mask_flag_enums[band.index - 1]
        if band.told.nodata is not None:
            missing = values == np.float32(band.told.nodata)
        elif MaskFlags.all_valid in flags or (MaskFlags.alpha in flags and self.false_alpha):
            # Landsat and Sentinel-2 fill with zero, and do not always declare it.
            missing = values == 0 if self.product else np.zeros(values.shape, dtype=bool)
        else:
            missing = dataset.read_masks(band.index, window=area) == 0

        values, missing = values[nearest], missing[nearest]
        return values * band.scale + band.offset, missing | (values <= UNDECLARED_FILL)


def is_raster(path: str, parts: Sequence[str], description: Description | None = None) -> bool:
    """Whether it may be one. A plain TIFF is found to be a photo only once it is open."""
    if description:
        return suffix_of(description.defining_files[0]) not in READABLE_SUFFIXES - DRIVERS.keys()
    return bool(parts) or suffix_of(path) in DRIVERS


def open_raster(files: Files, path: str, parts: Sequence[str] = (), description: Description | None = None) -> Raster:
    """`parts` are the files of a product, where `path` is only its name, or an image and its world file."""
    try:
        raster = _described(files, description) if description else _found(files, path, parts)
        if (placing := list(filter(is_side_file, parts))) and not raster.grid:
            raster.grid = read_grid(placing, [files.read(file) for file in placing])
    except InputError:
        raise
    except Exception as error:  # GDAL and rasterio raise many types on a damaged header.
        raise InputError(_("The raster's header cannot be read: %(cause)s", cause=error)) from error
    return raster


def is_one_scene(files: Files, parts: Sequence[str]) -> bool:
    """Whether files that are named as a product's bands are so: one band each, of the same ground."""
    try:
        return _are_bands([Source(files, part).dataset for part in defining_files(parts)])
    except Exception:  # The ingest will name the cause.
        return True


def has_own_place(files: Files, path: str) -> bool:
    try:
        return suffix_of(path) in DRIVERS and bool(_grid(Source(files, path).dataset))
    except Exception:  # The ingest will name the cause.
        return False


def _grid(dataset: Any) -> Grid | None:
    """For a file that names a projection and no position, GDAL gives the identity."""
    return Grid(dataset.crs, dataset.transform) if dataset.crs and not dataset.transform.is_identity else None


def _are_bands(datasets: Sequence[Any]) -> bool:
    return all((one.count, one.bounds, one.crs) == (1, datasets[0].bounds, datasets[0].crs) for one in datasets)


def _found(files: Files, path: str, parts: Sequence[str]) -> Raster:
    if not defining_files(parts):
        return Raster(files, _numbered(files, [Layer(path)]), None)

    product = describe_product(parts, files.read)
    layers = [Layer(part, name, *product.scaling.get(name, ())) for name, part in product.bands.items()]
    return Raster(files, _named(files, layers), product)


def _described(files: Files, description: Description) -> Raster:
    if not description.has_band_files:
        return Raster(files, _numbered(files, description.layers), None, description)

    bands = _named(files, description.layers)
    if not _are_bands([bands[colour].dataset for colour in TRUE_COLOUR]):
        raise InputError(_("The item's red, green and blue are not one band each of the same ground."))

    sensor = description.sensor and f"{description.sensor}, {bands[TRUE_COLOUR[0]].dataset.dtypes[0]}"
    paths = {layer.name: layer.path for layer in description.layers}
    return Raster(files, bands, Product(sensor, paths, TRUE_COLOUR, description.taken), description)


def _named(files: Files, layers: Sequence[Layer]) -> dict[str, Band]:
    return {layer.name: Band(Source(files, layer.path), 1, layer) for layer in layers}


def _numbered(files: Files, layers: Sequence[Layer]) -> dict[str, Band]:
    """The bands of one file. What is told of just one holds for all."""
    source = Source(files, layers[0].path)
    rest = layers[0] if len(layers) == 1 else Layer(source.path)
    told = [*layers, *[rest] * source.dataset.count]
    return {str(index): Band(source, index, told[index - 1]) for index in source.dataset.indexes}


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
