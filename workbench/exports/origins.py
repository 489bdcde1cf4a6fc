"""Reads where items came from, and where and when they were taken."""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from labeling.formats.spools import ROWS_AT_ONCE, batches
from retrieval.imagery.places import as_geojson
from retrieval.imagery.tiling import Window
from workbench.catalog.models import Item
from workbench.projects.models import Project
from workbench.tables import lookup as tables

IMAGE = ("file__archive__path", "file__path", "chip__scene__sha256", *(f"chip__{name}" for name in Window._fields))
EARLIER = (*(f"pair__before__{name}" for name in IMAGE), "pair__before_date", "pair__after_date")
OWN = ("id", "name", "chip__field", "chip__scene__taken", "file_id", "file__archive__prefix")


def origins_of(project: Project, items: QuerySet[Item], *more: str) -> Iterator[tuple[Any, ...]]:
    """By id. Each row has the fields of a `Sample` up to its labels, and then the columns in `more`.

    A table's date and place serve where the file itself gives none.
    """
    columns: tuple[Any, ...] = (
        *OWN,
        Cast("chip__footprint", TextField()),
        *IMAGE,
        *(EARLIER if project.of_pairs else ()),
        *more,
    )
    has_tables = bool(tables.revision(project.id))
    for rows in batches(items.order_by("id").values_list(*columns).iterator(ROWS_AT_ONCE)):
        said = tables.file_records(project.id, [(row[4], row[5] or "", row[8]) for row in rows]) if has_tables else {}
        for row in rows:
            item, name, field, taken, file, _, footprint = row[:7]
            footprint = footprint and orjson.loads(footprint)
            if record := said.get(file):
                taken, footprint = taken or record.day, footprint or (record.geometry and as_geojson(record.geometry))

            before = _origin(row[14:21], row[21]) if project.of_pairs else None
            origin = _origin(row[7:14], taken or (before and row[22]))
            yield item, name, origin, before, footprint or None, field or None, *row[len(row) - len(more) :]


def _origin(image: Sequence[Any], taken: object) -> tuple[Any, ...]:
    return *image[:3], image[3:], taken or None
