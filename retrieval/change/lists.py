"""Reads a table that has a row for each pair of files."""

import re
from typing import NamedTuple

from retrieval.errors import InputError
from retrieval.tables.cells import Cells, as_text
from retrieval.wording import _

SUFFIX = r"(?:[ _-]?(?:image|img|file|path|name|scene|filename))?"
PREFIX = r"(?:(?:image|img|file|path|scene)[ _-]?)?"
BEFORE = re.compile(
    rf"{PREFIX}(?:before|earlier|pre|old|from|a|t1|1){SUFFIX}|(?:之|变化)?前(?:期|时相)?(?:影像|图像|文件)?"
)
AFTER = re.compile(rf"{PREFIX}(?:after|later|post|new|to|b|t2|2){SUFFIX}|(?:之|变化)?后(?:期|时相)?(?:影像|图像|文件)?")
NAME = re.compile(r"(?:pair[ _-]?)?(?:name|id)|pair|名称|编号")
LONGEST_NAME = 1000


class Row(NamedTuple):
    line: int
    before: str
    after: str
    name: str  # may be empty


def read_pairs(cells: Cells) -> list[Row]:
    before, after, name = (_column(cells, header) for header in (BEFORE, AFTER, NAME))
    if before is None or after is None:
        raise InputError(
            _(
                "A table of pairs needs the columns before and after. This one has %(columns)s.",
                columns=", ".join(cells.columns[:20]),
            )
        )

    rows = list(map(Row, cells.lines, before, after, name or [""] * len(before)))
    for row in rows:
        if not (row.before and row.after) or row.before == row.after or max(map(len, row[1:])) > LONGEST_NAME:
            raise InputError(_("Line %(line)s does not name two files.", line=row.line))
    return rows


def _column(cells: Cells, header: re.Pattern[str]) -> list[str] | None:
    name = next((name for name in cells.columns if header.fullmatch(name.casefold())), None)
    return ["" if cell is None else as_text(cell) for cell in cells.column(name)] if name else None
