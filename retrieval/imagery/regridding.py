"""A raster as it would be had it been stored in another projection or resolution."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from rasterio import warp
from rasterio.transform import Affine

from retrieval.imagery.places import Grid
from retrieval.imagery.rasters import Band, Raster
from retrieval.imagery.tiling import Window
from retrieval.imagery.warping import NO_PLACE, Canvas, window_under


class Regridded(Raster):
    """All but its grid and size are the file's own."""

    def __init__(self, raster: Raster, canvas: Canvas) -> None:
        vars(self).update(vars(raster))
        self._as_stored, self._canvas = raster, canvas
        self.grid, self.width, self.height = canvas.grid, canvas.width, canvas.height

    @property
    def as_stored(self) -> Raster:
        return self._as_stored

    def numbers(self, window: Window) -> np.ndarray:
        bands = list(self.bands.values())
        kind = np.result_type(*(band.dataset.dtypes[band.index - 1] for band in bands))
        layers = zip(self._read(window, bands, 1), bands, strict=True)
        values = np.ma.stack([(layer - band.offset) / band.scale for layer, band in layers]).filled(0)
        return (values if kind.kind == "f" else values.round()).astype(kind)

    def _read(self, window: Window, bands: Sequence[Band], step: int) -> np.ma.MaskedArray:
        grid, stored = self._canvas.grid, self._as_stored.grid or NO_PLACE
        wanted = Grid(grid.crs, grid.transform @ Affine.translation(window.x, window.y) @ Affine.scale(step))
        canvas = Canvas(wanted, ceil(window.width / step), ceil(window.height / step))

        values = np.full((len(bands), canvas.height, canvas.width), np.nan, dtype=np.float32)
        if found := window_under(self._as_stored, stored, canvas):
            under, thinning = found[0], max(1, found[1] // 4)
            are_classes = self.palette is not None or list(bands) == [self._mask_band]
            warp.reproject(
                self._as_stored._read(under, bands, thinning).filled(np.nan).astype(np.float32),
                values,
                src_crs=stored.crs,
                src_transform=stored.transform @ Affine.translation(under.x, under.y) @ Affine.scale(thinning),
                src_nodata=np.nan,
                dst_crs=wanted.crs,
                dst_transform=wanted.transform,
                dst_nodata=np.nan,
                resampling=warp.Resampling.nearest if are_classes else warp.Resampling.bilinear,
            )
        return np.ma.MaskedArray(np.nan_to_num(values), np.isnan(values))
