"""Points and polygons, brought to longitude and latitude."""

import json
import re
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from rasterio import Env, warp
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS
from rasterio.errors import CRSError
from shapely.errors import ShapelyError
from shapely.geometry import shape

from retrieval.errors import InputError
from retrieval.imagery.fields import polygons_in
from retrieval.wording import _

LONGITUDE_LATITUDE = "EPSG:4326"
EPSG = re.compile(r"(?:.{0,60}EPSG[:/][\d.]{0,9}[:/])?(?:EPSG:)?(\d{4,6})", re.IGNORECASE)
# PROJ opens the grids and files that a projection's text names. Web Mercator's "@null" is no file.
NAMES_A_FILE = re.compile(r"PARAMETERFILE|PROJ4_GRIDS|PROJ-based|(grids|init|file|model)\s*=(?!@null[ \"])", re.I)
# GEOS reads collections by recursion, and one that is nested deeply enough would end the process.
PLAIN_WKT = re.compile(r"(MULTI)?(POINT|LINESTRING|POLYGON)[ ZM]*[\d\s.,()E+-]*", re.IGNORECASE)
MOST_COLLECTIONS = 50
POINT, LINE, POLYGON = 1, 2, 3
POINT_BYTES = {0: 16, 1000: 24, 2000: 24, 3000: 32, 2**31: 24}  # by what is added to a type for height and measure
WKB_TYPES = {added + kind: (kind, size) for added, size in POINT_BYTES.items() for kind in range(1, 8)}


def named_crs(name: str) -> CRS:
    """Only by its EPSG code: GDAL would take any other name for a path or an address."""
    try:
        with Env():
            return CRS.from_epsg(int(code[1]) if (code := EPSG.fullmatch(name.strip())) else 0)
    except CRSError:
        raise InputError(
            _("The projection %(name)s is not a known EPSG code, such as EPSG:32650.", name=repr(name[:60]))
        ) from None


def defined_crs(definition: str | dict[str, Any]) -> CRS:
    """From WKT, or from PROJJSON."""
    check_self_contained(text := definition if isinstance(definition, str) else json.dumps(definition))
    try:
        with Env():
            crs = CRS.from_wkt(text) if isinstance(definition, str) else CRS.from_user_input(text)
            check_self_contained(crs.to_wkt(version="WKT2_2019"))
    except (CRSError, CPLE_BaseError):
        raise InputError(_("The file's projection cannot be understood. Save it in longitude and latitude.")) from None
    return crs


def check_self_contained(definition: str) -> None:
    if NAMES_A_FILE.search(definition):
        raise InputError(_("The file's projection refers to another file. Save it in longitude and latitude."))


def from_geojson(geometry: Any, line: int) -> Any:
    try:
        return shape(geometry) if geometry else None
    except (ShapelyError, AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError):
        raise InputError(_("The geometry of row %(line)s is not valid GeoJSON.", line=line)) from None


def from_wkb(blobs: Sequence[bytes | None]) -> list[Any]:
    """None for each that is damaged, or is no point, line or polygon."""
    safe = [blob if isinstance(blob, bytes) and _is_shallow(blob) else None for blob in blobs]
    return list(shapely.from_wkb(np.array(safe, dtype=object), on_invalid="fix"))


def from_text(text: str) -> Any:
    """From WKT or GeoJSON in a cell. None if it is neither."""
    if PLAIN_WKT.fullmatch(text):
        return shapely.from_wkt(text, on_invalid="fix")
    try:
        return from_geojson(json.loads(text), 0)
    except (InputError, ValueError, RecursionError):
        return None


def in_degrees(geometries: Sequence[Any], crs: CRS | None) -> np.ndarray:
    """Flat and valid, with None for an empty one. Without a `crs`, they must be in degrees already."""
    found = shapely.force_2d(np.array(geometries, dtype=object))
    if crs is not None and crs != named_crs(LONGITUDE_LATITUDE):
        found = shapely.transform(found, lambda points: _projected(points, crs))

    is_untidy = ~shapely.is_valid(found) | (shapely.get_type_id(found) == shapely.GeometryType.GEOMETRYCOLLECTION)
    for row in np.flatnonzero(is_untidy & is_polygon(found) & is_on_earth(found)):
        found[row] = polygons_in(found[row])
    found[shapely.is_empty(found)] = None
    return found


def is_on_earth(geometries: np.ndarray) -> np.ndarray:
    points, owners = shapely.get_coordinates(geometries, return_index=True)
    found = ~shapely.is_missing(geometries)
    found[owners[~(np.abs(points) <= (180.000001, 90.000001)).all(axis=1)]] = False
    return found


def is_polygon(geometries: np.ndarray) -> np.ndarray:
    return shapely.get_dimensions(geometries) == 2


def _projected(points: np.ndarray, crs: CRS) -> np.ndarray:
    try:
        return np.column_stack(warp.transform(crs, LONGITUDE_LATITUDE, *points.T)) if len(points) else points
    except (CPLE_BaseError, CRSError):
        raise InputError(_("The coordinates do not fit their projection. Give the right EPSG code.")) from None


def _is_shallow(wkb: bytes) -> bool:
    """Whether it is plain points, lines and polygons, in few enough collections to be safe for GEOS."""
    position, pending, collections = 0, 1, 0
    try:
        while pending and collections <= MOST_COLLECTIONS:
            order = {0: ">", 1: "<"}[wkb[position]]
            code, count = struct.unpack_from(f"{order}II", wkb, position + 1)
            (kind, point_bytes), pending = WKB_TYPES[code], pending - 1
            position += 5 if kind == POINT else 9
            if kind in (POINT, LINE):
                position += point_bytes * (count if kind == LINE else 1)
            elif kind == POLYGON:
                for _part in range(count):
                    position += 4 + point_bytes * struct.unpack_from(f"{order}I", wkb, position)[0]
            else:
                pending, collections = pending + count, collections + 1
    except (LookupError, struct.error):
        return False
    return not pending
