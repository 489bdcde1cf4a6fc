"""Hands a table's files to the reader for their format."""

from collections.abc import Mapping

from retrieval.errors import InputError
from retrieval.imagery.files import suffix_of
from retrieval.imagery.zips import member_names
from retrieval.tables.cells import MAX_BYTES, Cells, check_sheet
from retrieval.tables.delimited import read_delimited
from retrieval.tables.json_tables import read_json
from retrieval.tables.layers import SQLITE, read_geopackage, read_shapefile
from retrieval.tables.parquet import PARQUET, read_parquet
from retrieval.tables.workbooks import OLD_EXCEL, read_workbook
from retrieval.tables.zips import ZIP, opened_zip
from retrieval.wording import _

DELIMITED = (".csv", ".tsv", ".tab", ".txt", "")
JSON = (".jsonl", ".ndjson", ".json", ".geojson", ".geojsonl")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
SUFFIXES = (*DELIMITED, *JSON, *WORKBOOKS, *SHAPEFILE_PARTS, ".parquet", ".geoparquet", ".gpkg", ".zip")
FORMATS = _("CSV, TSV, Excel, Parquet, JSON Lines, GeoJSON, Shapefile and GeoPackage")


def read_cells(data: bytes, name: str, *, sheet: str = "") -> Cells:
    """The table in one file, without the titles, empty rows, units and totals around it."""
    return read_files({name: data}, sheet=sheet)


def read_files(files: Mapping[str, bytes], *, sheet: str = "") -> Cells:
    """`files` has one file by its name, or those of a Shapefile."""
    check_bytes(sum(map(len, files.values())))
    if any(suffix_of(name) in SHAPEFILE_PARTS for name in files):
        cells = read_shapefile(files, sheet)
    elif len(files) == 1:
        cells = _read_file(*next(iter(files.items())), sheet)
    else:
        raise InputError(_("Give one table at a time. Only a Shapefile's files go together."))

    check_sheet(sheet, cells.sheets)
    if "\0" in "".join(cells.sheets):
        raise InputError(_("The name of a sheet or layer is damaged."))
    if not cells.columns and not cells.rows and len(cells.sheets) < 2:
        raise InputError(_("The table is empty."))
    return cells


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(_("A table's file is at most %(most)s MB.", most=MAX_BYTES >> 20))


def _read_file(name: str, data: bytes, sheet: str) -> Cells:
    """The content counts before the name: many an ".xls" is text, and many a ".csv" a workbook."""
    suffix = suffix_of(name)
    if suffix not in SUFFIXES:
        raise InputError(
            _("A %(kind)s file is not read as a table. The formats are %(formats)s.", kind=suffix[:20], formats=FORMATS)
        )

    if suffix == ".zip":
        return read_shapefile(_unzipped(data), sheet)
    if data.startswith((ZIP, OLD_EXCEL)):
        return read_workbook(data, sheet)
    if data.startswith(PARQUET):
        return read_parquet(data)
    if data.startswith(SQLITE):
        return read_geopackage(data, sheet)
    if suffix in JSON:
        return read_json(data)
    if suffix in (*DELIMITED, ".xls") and not data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        return read_delimited(data)
    raise InputError(
        _("The file is empty, or is not what its name says. Save it again as one of %(formats)s.", formats=FORMATS)
    )


def _unzipped(data: bytes) -> dict[str, bytes]:
    with opened_zip(data) as archive:
        members = dict(zip(member_names(archive.infolist()), archive.infolist(), strict=True))
        wanted = [name for name in members if suffix_of(name) in SHAPEFILE_PARTS and "/._" not in f"/{name}"]
        return {name: archive.read(members[name]) for name in wanted}
