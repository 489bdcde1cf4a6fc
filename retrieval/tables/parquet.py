"""Parquet and GeoParquet."""

import json
from typing import Any

from retrieval.errors import InputError
from retrieval.tables.cells import Cells, check_size, check_unpacked, from_columns
from retrieval.tables.geometries import LONGITUDE_LATITUDE, defined_crs, from_wkb, named_crs
from retrieval.wording import _

PARQUET = b"PAR1"
BATCH_ROWS = 512


def read_parquet(data: bytes) -> Cells:
    import pyarrow

    try:
        table = _table(data)
        geo = json.loads((table.schema.metadata or {}).get(b"geo", "{}"))
        shapes = geo.get("columns", {})
        place = _place(table[geo["primary_column"]], shapes[geo["primary_column"]]) if shapes else {}

        hidden = {*shapes, "bbox"} if shapes else set()
        kept = [at for at, name in enumerate(table.column_names) if name not in hidden and not name.startswith("__")]
        names = [table.column_names[at] for at in kept]
        return from_columns(names, [_values(table.column(at)) for at in kept], table.num_rows, **place)
    except (
        pyarrow.ArrowException,
        OSError,
        ValueError,
        LookupError,
        AttributeError,
        TypeError,
        OverflowError,
    ) as error:
        raise InputError(
            _("The Parquet file cannot be read: %(cause)s", cause=" ".join(str(error).split())[:200])
        ) from None


def _table(data: bytes) -> Any:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pyarrow.BufferReader(data), arrow_extensions_enabled=False)
    check_size(file.metadata.num_rows, len(file.schema_arrow))
    check_unpacked(sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups)))

    # The sizes above count a repeated text once.
    batches, size = [], 0
    for batch in file.iter_batches(BATCH_ROWS):
        check_unpacked(size := size + batch.nbytes)
        batches.append(batch)
    return pyarrow.Table.from_batches(batches, file.schema_arrow)


def _values(column: Any) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_timestamp(column.type):
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    if pyarrow.types.is_float32(column.type):  # or 0.1 would become 0.10000000149
        column = column.cast(pyarrow.string()).cast(pyarrow.float64())
    return list(column.to_pylist())


def _place(column: Any, description: dict[str, Any]) -> dict[str, Any]:
    if description["encoding"] != "WKB":
        raise InputError(_("Only GeoParquet with WKB geometries is read. Save it with that encoding."))

    match description.get("crs", LONGITUDE_LATITUDE):
        case None:
            crs = None
        case {"id": {"authority": "EPSG", "code": code}}:
            crs = named_crs(str(code))
        case dict(definition):
            crs = defined_crs(definition)
        case name:
            crs = named_crs(name)
    return {"geometries": from_wkb(column.to_pylist()), "crs": crs}
