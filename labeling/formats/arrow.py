"""Parquet and GeoPackage, which both take batches of Arrow. It is slow to load, so it is imported when needed."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import shapely

from labeling.formats.columns import Table
from labeling.formats.folders import Folder
from labeling.formats.places import shapes_of
from labeling.formats.samples import Sample, Snapshot
from labeling.formats.spools import batches

GEOMETRY = "geometry"
# With no crs, GeoParquet means longitude and latitude. An empty list of types allows any.
GEO = {"version": "1.1.0", "primary_column": GEOMETRY, "columns": {GEOMETRY: {"encoding": "WKB", "geometry_types": []}}}
GDAL_OPTIONS = {
    "OGR_CURRENT_DATE": "2000-01-01T00:00:00.000Z",  # or the time of writing would be in the file
    "OGR_GPKG_ALLOW_THREADED_RTREE": "NO",
    "OGR_GPKG_MAX_RAM_USAGE_RTREE": str(64 * 2**20),
}
CELLS_AT_ONCE = 200_000

Rows = Iterable[tuple[Sample, Sequence[Any]]]


def write_parquet(snapshot: Snapshot, folder: Folder) -> None:
    table = Table(snapshot)
    write_rows(table, table.fields, folder, "labels.parquet", has_places=snapshot.has_places)


def write_rows(rows: Rows, fields: Mapping[str, Any], folder: Folder, name: str, *, has_places: bool) -> None:
    from pyarrow.parquet import ParquetWriter

    schema = _schema(fields, has_places=has_places)
    with folder.open(name) as out, ParquetWriter(out, schema, compression="zstd") as writer:
        for batch in _record_batches(rows, schema, has_places=has_places):
            writer.write_batch(batch)


def write_geopackage(snapshot: Snapshot, folder: Folder) -> None:
    import pyarrow
    import pyogrio

    table = Table(snapshot)
    schema, faults = _schema(table.fields, has_places=True), list[BaseException]()

    def stream() -> Iterator[Any]:
        """GDAL would turn a cancel or a Ctrl-C into an error of its own."""
        try:
            yield from _record_batches(table, schema, has_places=True)
        except BaseException as fault:
            faults.append(fault)

    # GIS programs want one type in a layer.
    kinds = {sample.footprint["type"] for sample in snapshot.samples() if sample.footprint}
    place = {"geometry_name": GEOMETRY, "geometry_type": kinds.pop() if len(kinds) == 1 else "Unknown"}
    with folder.place("labels.gpkg") as path, _steady_gdal():
        reader = pyarrow.RecordBatchReader.from_batches(schema.remove_metadata(), stream())
        pyogrio.write_arrow(reader, path, layer="labels", driver="GPKG", crs="EPSG:4326", **place)
    if faults:
        raise faults[0]


@contextmanager
def _steady_gdal() -> Iterator[None]:
    import pyogrio

    pyogrio.set_gdal_config_options(GDAL_OPTIONS)
    try:
        yield
    finally:
        pyogrio.set_gdal_config_options(dict.fromkeys(GDAL_OPTIONS))


def _schema(fields: Mapping[str, Any], *, has_places: bool) -> Any:
    import pyarrow

    types = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64(), bool: pyarrow.bool_()}
    types |= {list[str]: pyarrow.list_(pyarrow.string()), list[float]: pyarrow.list_(pyarrow.float32())}
    schema = pyarrow.schema([(name, types[kind]) for name, kind in fields.items()])
    return (
        schema.append(pyarrow.field(GEOMETRY, "binary")).with_metadata({"geo": json.dumps(GEO)})
        if has_places
        else schema
    )


def _record_batches(rows: Rows, schema: Any, *, has_places: bool) -> Iterator[Any]:
    import pyarrow

    for batch in batches(rows, min(5000, CELLS_AT_ONCE // len(schema))):
        samples, cells = zip(*batch, strict=True)
        places = [shapely.to_wkb(shapes_of(samples))] if has_places else []
        yield pyarrow.record_batch([*zip(*cells, strict=True), *places], schema=schema)
