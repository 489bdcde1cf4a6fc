"""Reads a table's files, and says how they were understood. Nothing is stored here."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from functools import reduce
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from retrieval.errors import InputError
from retrieval.imagery.files import suffix_of
from retrieval.tables.cells import tidy
from retrieval.tables.formats import read_files
from retrieval.tables.geometries import is_polygon
from retrieval.tables.reading import Choices, Reading, read_table
from retrieval.tables.rows import Rows
from retrieval.wording import _, about, cleaned
from workbench.errors import Refusal

FIRST_ROWS = 8
LONGEST_CELL = 200
SHAPES: dict[str, str] = {shape: shape for shape in (_("Point"), _("LineString"), _("Polygon"), _("MultiPolygon"))}


@dataclass(frozen=True)
class Examined:
    name: str
    files: Mapping[str, bytes]
    choices: dict[str, Any]
    preview: dict[str, Any]
    rows: Rows | None

    @property
    def sha256(self) -> str:
        return hashlib.sha256(
            b"".join(sorted(hashlib.sha256(data).digest() for data in self.files.values()))
        ).hexdigest()


def examine(files: Mapping[str, bytes], choices: Mapping[str, Any]) -> Examined:
    files = {tidy(name): data for name, data in files.items()}
    name = min(files, key=lambda name: suffix_of(name) != ".shp")
    try:
        cells = read_files(files, sheet=choices.get("sheet", ""))
    except InputError as error:
        raise Refusal(about(name, cleaned(str(error), tidy))) from error

    reading = read_table(cells, Choices(**choices))
    rows = reading.rows
    preview = {
        "kind": reading.kind,
        "sheet": cells.sheet,
        "sheets": cells.sheets,
        "rows": len(rows or cells.rows),
        "polygons": int(is_polygon(rows.geometries).sum()) if rows else 0,
        "is_ready": rows is not None,
        "problem": reading.problem,
        "questions": [asdict(question) for question in reading.questions],
        "notes": reading.notes,
        "columns": [{"name": one.source.name, "role": one.role, "type": one.type} for one in reading.columns],
        "first_rows": [_row(reading, row, line) for row, line in enumerate(cells.lines[:FIRST_ROWS])],
    }
    return Examined(name, files, {key: value for key, value in choices.items() if value}, preview, rows)


def require_ready(name: str, preview: Mapping[str, Any], *, answer_as: str = "{field}={way}") -> None:
    if preview["problem"]:
        raise Refusal(about(name, preview["problem"]))
    if not preview["is_ready"]:
        raise Refusal(about(name, open_question(preview["questions"], answer_as)))


def open_question(questions: Sequence[Mapping[str, Any]], answer_as: str) -> str:
    question = next(question for question in questions if question["is_open"])
    answers = [
        _("%(answer)s for %(meaning)s", answer=answer_as.format(field=question["field"], **one), meaning=one["meaning"])
        for one in question["answers"]
    ]
    either = reduce(lambda one, other: _("%(one)s, or %(other)s", one=one, other=other), answers)
    return _("%(question)s Give %(answers)s.", question=question["text"], answers=either)


def _row(reading: Reading, row: int, line: int) -> dict[str, Any]:
    cells = [column.values[row] for column in reading.columns]
    shown = [str(cell)[:LONGEST_CELL] if isinstance(cell, str | date) else cell for cell in cells]

    kept = list(reading.rows.lines[:FIRST_ROWS]) if reading.rows else []
    geometry = reading.rows.geometries[kept.index(line)] if reading.rows and line in kept else None
    return {"line": line, "cells": shown, "place": _in_words(geometry) if geometry else ""}


def _in_words(geometry: BaseGeometry) -> str:
    x, y = shapely.get_coordinates(shapely.centroid(geometry))[0]
    degrees = f"{abs(y):.4f}°{'NS'[bool(y < 0)]} {abs(x):.4f}°{'EW'[bool(x < 0)]}"
    return _("%(shape)s at %(degrees)s", shape=SHAPES.get(geometry.geom_type, geometry.geom_type), degrees=degrees)
