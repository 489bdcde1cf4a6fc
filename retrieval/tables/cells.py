"""A table as every format gives it, before its columns have a meaning."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from math import isfinite, isnan
from typing import Any

from retrieval.errors import InputError
from retrieval.wording import _

MAX_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 2**30
MAX_ROWS = 2_000_000
MAX_COLUMNS = 400  # the preview's form has two fields for each
MAX_CELLS = 20_000_000
LARGEST_EXACT = 2**53  # above it, a float would change a long id's last digits
UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff]")
CURLED = re.compile(r"(?<=[A-Za-zÀ-ž])’")

Cell = str | float | date | None


@dataclass(frozen=True)
class Cells:
    columns: tuple[str, ...]
    rows: Sequence[Sequence[Cell]]  # each as long as `columns`. A text format gives only text
    lines: Sequence[int]  # each row's line, or its number where the format has no lines
    geometries: Sequence[Any] | None = None  # shapely's, or None, for each row of a geographic format
    crs: Any = None  # of the geometries, if the file names one
    sheet: str = ""
    sheets: tuple[str, ...] = ()  # all the file's sheets or layers
    notes: tuple[str, ...] = ()  # what was passed over, for the user to read
    overfull: int | None = None  # the first line with more cells than the header
    commas_separate: bool = False

    def column(self, name: str) -> list[Cell]:
        position = self.columns.index(name)
        return [row[position] for row in self.rows]


def as_cell(value: Any) -> Cell:
    match value:
        case str():
            return tidy(value) or None
        case None | bytes():
            return None
        case bool():
            return str(value).lower()
        case int():
            return float(value) if abs(value) <= LARGEST_EXACT else str(value)
        case float() | Decimal():
            return float(value) if isfinite(value) else None if isnan(value) else str(value)
        case date():
            return value.date() if isinstance(value, datetime) else value
        case list() | dict():
            return tidy(json.dumps(value, ensure_ascii=False, default=str)) if value else None
    return str(value)


def tidy(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", UNSEEN.sub("", text)).replace("\xa0", " ").replace("\u202f", " ")
    return text.strip()


def as_text(cell: Cell) -> str:
    """A spreadsheet's 12 is "12", and not "12.0"."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) <= LARGEST_EXACT else repr(cell)
    return "" if cell is None else str(cell)


def as_typed(text: str) -> str:
    """On one line, with a word processor's apostrophes and dashes made plain, so that like values are equal."""
    return " ".join((text if text.isascii() else CURLED.sub("'", text).replace("–", "-")).split())


def column_names(header: Iterable[Any]) -> tuple[str, ...]:
    """One line each, none empty, and no two alike."""
    names: list[str] = []
    seen: Counter[str] = Counter()
    for position, cell in enumerate(header, start=1):
        name = wish = " ".join(as_text(as_cell(cell)).split())[:200] or f"Column {position}"
        while seen[name.casefold()]:
            seen[wish.casefold()] += 1
            name = f"{wish} ({seen[wish.casefold()]})"
        seen[name.casefold()] += 1
        names.append(name)
    return tuple(names)


def from_objects(objects: Sequence[Mapping[str, Any]], lines: Sequence[int], **more: Any) -> Cells:
    """For formats whose rows name their own columns."""
    keys = list(dict.fromkeys(key for fields in objects for key in fields))
    check_size(len(objects), len(keys))
    return Cells(column_names(keys), [[as_cell(fields.get(key)) for key in keys] for fields in objects], lines, **more)


def from_columns(names: Sequence[str], columns: Iterable[Iterable[Any]], count: int, **more: Any) -> Cells:
    rows = list(zip(*(map(as_cell, column) for column in columns), strict=True)) if names else [()] * count
    return Cells(column_names(names), rows, range(1, count + 1), **more)


def check_size(rows: int = 0, columns: int = 0, *, cells: int = 0) -> None:
    """`cells` counts the empty ones around the table too."""
    if rows > MAX_ROWS or columns > MAX_COLUMNS or max(cells, rows * columns) > MAX_CELLS:
        limits = {"rows": f"{MAX_ROWS:,}", "columns": f"{MAX_COLUMNS:,}", "cells": f"{MAX_CELLS:,}"}
        raise InputError(
            _(
                "The table is too large. The limits are %(rows)s rows, %(columns)s columns and %(cells)s cells.",
                **limits,
            )
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(_("The table unpacks to more than %(most)s GB.", most=MAX_UNPACKED_BYTES >> 30))


def check_sheet(sheet: str, sheets: Sequence[str]) -> None:
    if sheet and sheet not in sheets:
        known = ", ".join(sheets[:20]) or _("none")
        raise InputError(
            _("There is no sheet or layer %(name)s. The file has %(known)s.", name=repr(sheet), known=known)
        )
