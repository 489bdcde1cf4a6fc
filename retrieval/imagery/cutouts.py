"""A chip as a GeoTIFF of its own: every band, with the numbers that its scene stores."""

import io
import warnings

import numpy as np
from PIL import Image
from rasterio.enums import ColorInterp
from rasterio.io import MemoryFile
from rasterio.transform import Affine

from retrieval.imagery.rasters import Raster
from retrieval.imagery.tiling import Window


def as_geotiff(raster: Raster, window: Window) -> bytes:
    """Bands of another resolution give their nearest pixels. What has no data is in the file's mask."""
    bands = list(raster.bands.values())
    values, missing = raster.numbers(window), np.ma.getmaskarray(raster.read(window, list(raster.bands)))[0]
    profile = {"width": window.width, "height": window.height, "count": len(bands), "dtype": values.dtype}
    if raster.grid:
        profile |= {"crs": raster.grid.crs, "transform": raster.grid.transform @ Affine.translation(window.x, window.y)}

    nodata = raster.dataset.nodata if bands[0].told.nodata is None else bands[0].told.nodata
    with warnings.catch_warnings(action="ignore"), MemoryFile() as memory:
        with memory.open(driver="GTiff", compress="deflate", zlevel=1, nodata=nodata, **profile) as out:
            out.descriptions = [band.name or name for name, band in raster.bands.items()]
            out.scales, out.offsets = [band.scale for band in bands], [band.offset for band in bands]
            # Unless told, GDAL takes any fourth band of bytes for alpha.
            out.colorinterp = [ColorInterp[name] for name in raster.meanings or ["undefined"] * len(bands)]
            if raster.palette is not None:
                out.write_colormap(1, raster.dataset.colormap(1))

            out.write(values)
            if missing.any():
                out.write_mask(~missing)
        return bytes(memory.getbuffer())


def as_tiff(photo: Image.Image) -> bytes:
    out = io.BytesIO()
    Image.frombytes(photo.mode, photo.size, photo.tobytes()).save(out, "TIFF", compression="tiff_adobe_deflate")
    return out.getvalue()
