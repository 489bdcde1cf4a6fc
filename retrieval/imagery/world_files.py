"""The world file and .prj that place a plain image. GDAL is not left to find them: it would open much else."""

import re
from collections.abc import Mapping, Sequence
from math import isfinite
from posixpath import basename, splitext

import charset_normalizer
from rasterio.crs import CRS
from rasterio.errors import CRSError
from rasterio.transform import Affine

from retrieval.errors import InputError
from retrieval.imagery.places import Grid
from retrieval.wording import _

TIFF, JPEG = (".tfw", ".tifw", ".tiffw", ".wld"), (".jgw", ".jpgw", ".jpegw", ".wld")
WORLD_SUFFIXES = {
    **{".tif": TIFF, ".tiff": TIFF, ".jpg": JPEG, ".jpeg": JPEG},
    **{".png": (".pgw", ".pngw", ".wld"), ".jp2": (".j2w", ".wld")},
}
SIDE_SUFFIXES = frozenset({".prj"}.union(*WORLD_SUFFIXES.values()))
MAX_SIDE_FILE_BYTES = 100_000
NO_PRJ = _("A world file places its image only with a .prj of the same name. Add one, or save the image as a GeoTIFF.")
# The ways in which a projection can name a file for PROJ to open. Web Mercator names the empty grid.
NAMES_A_FILE = re.compile(r"PARAMETERFILE|GEOIDMODEL|_GRIDS|PROJ-based|(?:grids|init|file|model)\s*=(?!@null )", re.I)


def side_files(image: str, by_lower_case: Mapping[str, str]) -> list[str]:
    """The image's world file and .prj, if it has both. One alone does not say where it is."""
    world, projection = world_file(image, by_lower_case), by_lower_case.get(f"{splitext(image.lower())[0]}.prj")
    return [world, projection] if world and projection else []


def world_file(image: str, by_lower_case: Mapping[str, str]) -> str | None:
    stem, suffix = splitext(image.lower())
    return next(filter(None, (by_lower_case.get(stem + ending) for ending in WORLD_SUFFIXES.get(suffix, ()))), None)


def is_side_file(path: str) -> bool:
    return splitext(path)[1].lower() in SIDE_SUFFIXES


def read_grid(paths: Sequence[str], contents: Sequence[bytes]) -> Grid:
    """From the two files of `side_files`."""
    texts = [str(charset_normalizer.from_bytes(data[:MAX_SIDE_FILE_BYTES]).best() or "") for data in contents]
    return Grid(_projection(basename(paths[1]), texts[1].strip()), _transform(basename(paths[0]), texts[0]))


def _transform(name: str, text: str) -> Affine:
    """A world file gives the middle of the first pixel. Some programs write it with decimal commas."""
    try:
        a, d, b, e, x, y = (float(word.replace(",", ".")) for word in text.split())
    except ValueError as error:
        raise InputError(_("%(name)s is not a world file, which has six numbers.", name=name)) from error

    transform = Affine(a, b, x, d, e, y) @ Affine.translation(-0.5, -0.5)
    if transform.is_degenerate or not all(map(isfinite, transform)):
        raise InputError(_("%(name)s gives its pixels no size.", name=name))
    return transform


def _projection(name: str, text: str) -> CRS:
    if NAMES_A_FILE.search(text):
        raise InputError(_("%(name)s names another file, which is not opened. Save the image as a GeoTIFF.", name=name))
    try:
        return CRS.from_wkt(text)
    except CRSError as error:
        raise InputError(_("%(name)s does not hold a projection as WKT.", name=name)) from error
