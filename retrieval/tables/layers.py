"""Shapefiles and GeoPackages, through GDAL.

GDAL picks a driver by a file's content, and some drivers open whatever path or address that names. So it sees only
copies under names of ours, that begin as their format must and have lost all that could refer to anything else.
"""

import codecs
import sqlite3
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from retrieval.errors import InputError
from retrieval.tables.cells import Cells, check_sheet, check_size, from_columns
from retrieval.tables.decoding import encoding_of
from retrieval.tables.geometries import check_self_contained, defined_crs, from_wkb, named_crs
from retrieval.wording import _

SHAPEFILE = b"\x00\x00\x27\x0a"
SQLITE = b"SQLite format 3\x00"
BYTES_AS_THEY_ARE = "ISO-8859-1"
# Views and virtual tables run code when they are read. An index with no text belongs to its table.
KEEP_PLAIN_TABLES = "PRAGMA writable_schema = ON; DELETE FROM sqlite_master WHERE sql NOT LIKE 'CREATE TABLE %'"


def read_shapefile(files: Mapping[str, bytes], sheet: str) -> Cells:
    """`files` may hold several Shapefiles, which are then its layers."""
    stems = sorted(name[:-4] for name in files if name.lower().endswith(".shp"))
    if not stems:
        raise InputError(
            _("There is no .shp file. A Shapefile needs its .shp, .shx, .dbf and .prj, together or zipped.")
        )
    names = [PurePosixPath(stem).name for stem in stems]
    sheets = tuple(names if len(set(names)) == len(names) else stems)
    check_sheet(sheet, sheets)

    chosen = sheets.index(sheet) if sheet else 0
    parts = {name[-3:].lower(): data for name, data in files.items() if name[:-4].lower() == stems[chosen].lower()}
    if missing := [part for part in ("shx", "dbf") if part not in parts]:
        raise InputError(
            _(
                "%(name)s.%(missing)s is missing. Give all of the Shapefile's files, or a zip.",
                name=sheets[chosen],
                missing=missing[0],
            )
        )
    if not parts["shp"].startswith(SHAPEFILE) or not parts["shx"].startswith(SHAPEFILE):
        raise InputError(_("%(name)s.shp is not a Shapefile.", name=sheets[chosen]))

    with _copies({f"layer.{part}": parts[part] for part in ("shp", "shx", "dbf")}) as folder:
        _about, fields, columns, geometries = _read_layer(str(folder / "layer.shp"), encoding=BYTES_AS_THEY_ARE)
    fields, *columns = _decoded([fields, *columns], parts.get("cpg", b""))

    projection = parts.get("prj", b"").decode("utf-8-sig", errors="replace").strip()
    place = {"geometries": geometries, "crs": defined_crs(projection) if projection else None}
    return from_columns(fields, columns, len(geometries or ()), sheet=sheets[chosen], sheets=sheets, **place)


def read_geopackage(data: bytes, sheet: str) -> Cells:
    import pyogrio

    with _copies({"layers.gpkg": data}) as folder:
        _disarm(folder / "layers.gpkg")
        source = f"GPKG:{folder / 'layers.gpkg'}"
        layers = sorted(pyogrio.list_layers(source).tolist(), key=lambda layer: "Polygon" not in (layer[1] or ""))
        sheets = tuple(name for name, _ in layers if name != "layer_styles")
        check_sheet(sheet, sheets)
        if not sheets:
            raise InputError(_("The GeoPackage has no layer of features."))
        crs, fields, columns, geometries = _read_layer(source, layer=sheet or sheets[0])

    is_undefined = not crs or "undefined" in crs[:40].lower()
    crs = None if is_undefined else named_crs(crs) if crs.startswith("EPSG:") else defined_crs(crs)
    count = len(columns[0] if columns else geometries or ())
    return from_columns(fields, columns, count, geometries=geometries, crs=crs, sheet=sheet or sheets[0], sheets=sheets)


@contextmanager
def _copies(files: Mapping[str, bytes]) -> Iterator[Path]:
    from pyogrio.errors import DataLayerError, DataSourceError

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        try:
            yield Path(folder)
        except (DataSourceError, DataLayerError, sqlite3.Error, ValueError) as error:
            cause = " ".join(str(error).replace(folder, "").split())[:200]
            raise InputError(_("The file is damaged: %(cause)s", cause=cause)) from None


def _disarm(path: Path) -> None:
    with closing(sqlite3.connect(path)) as database:
        database.executescript(KEEP_PLAIN_TABLES)
    with closing(sqlite3.connect(path)) as database:
        database.text_factory = bytes
        for row in database.execute("SELECT * FROM gpkg_spatial_ref_sys"):
            check_self_contained(b" ".join(cell for cell in row if isinstance(cell, bytes)).decode(errors="replace"))


def _read_layer(source: str, **options: Any) -> tuple[Any, list[str], list[list[Any]], list[Any] | None]:
    import pyogrio

    about = pyogrio.read_info(source, force_feature_count=True, **options)
    check_size(about["features"], len(about["fields"]))

    about, _, blobs, columns = pyogrio.raw.read(source, force_2d=True, datetime_as_string=True, **options)
    values = [column.astype(str).astype(float) if column.dtype == "float32" else column for column in columns]
    geometries = None if blobs is None else from_wkb(blobs)
    return about["crs"], list(about["fields"]), [column.tolist() for column in values], geometries


def _decoded(columns: list[list[Any]], code_page: bytes) -> list[list[Any]]:
    """Chinese Shapefiles are often GBK and do not say so. A field cuts its text short, even inside a letter."""
    raw = [[cell.encode(BYTES_AS_THEY_ARE) if isinstance(cell, str) else cell for cell in cells] for cells in columns]
    try:
        named = code_page.decode().strip().removeprefix("ANSI ")
        encoding = codecs.lookup(f"cp{named}" if named.isdigit() else named).name
        b" ".decode(encoding, errors="ignore")  # some codecs are not for text
    except (LookupError, ValueError):
        fields, *values = [[cell for cell in cells if isinstance(cell, bytes) and not cell.isascii()] for cells in raw]
        encoding = encoding_of(b"\n".join([cell for cells in values for cell in cells] or fields))

    encoding = "gb18030" if encoding in ("gb2312", "gbk") else encoding
    return [[cell.decode(encoding, "ignore") if isinstance(cell, bytes) else cell for cell in cells] for cells in raw]
