"""Finds the table in a sheet: its header below any titles, and its rows without units and totals."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from retrieval.tables.cells import Cell, Cells, as_cell, check_size, column_names
from retrieval.tables.matching import IMAGE_NAME
from retrieval.tables.numbers import is_missing
from retrieval.wording import _

TOP_ROWS = 30
NUMERIC = re.compile(r"[-+−(]?\d[\d\s.,:/%年月日TZeE+)-]*")
UNIT = re.compile(
    r"[(\[（].*[)\]）]|[-–%‰°℃℉]|°[CFEN]|deg\w*|[kcm]?m[23²³]?|k?g|t|ha|h|[hk]?Pa|[a-z]{1,2}/[a-z]{1,2}[23²³]?"
    r"|[ymd]{2,4}([-/.][ymd]{2,4}){2}|毫米|厘米|米|度|亩|公顷|公斤|千克|摄氏度",
    re.IGNORECASE,
)
TOTAL = re.compile(r"((grand |sub)?totals?|sum|average|mean|[合总小共]\s*计|平均值?)[:：]?", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[Cell]

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell is not None]

    @property
    def breadth(self) -> int:
        """A merged title repeats in each cell that it spans, and counts once."""
        return len(set(self.filled))

    def at(self, position: int) -> Cell:
        return self.cells[position] if position < len(self.cells) else None


def find_table(grid: Iterable[tuple[int, Sequence[Any]]], **more: Any) -> Cells:
    """`grid` has each row with its line. `more` goes to `Cells`."""
    rows = _filled_rows(grid)
    if not rows:
        return Cells((), (), (), **more)

    start = _header_position(rows[:TOP_ROWS])
    while start < TOP_ROWS and _is_preamble(rows[start : start + 4]):
        start += 2
    header, body = rows[start], rows[start + 1 :]
    notes = list(more.pop("notes", ()))
    if start:
        notes.append(_("The column names were found on line %(line)s.", line=header.line))
    if end := next((at for at in range(1, len(body) - 1) if _starts_another(header, *body[at - 1 : at + 2])), 0):
        notes.append(
            _("Line %(line)s starts another table, which was left out. Give it a file of its own.", line=body[end].line)
        )
        del body[end:]
    if len(body) > 1 and _is_units(body[0], body[1]):
        notes.append(_("Line %(line)s holds units, and was left out.", line=body.pop(0).line))
    while len(body) > 1 and _is_total(body[-1], body[-2]):
        notes.append(_("Line %(line)s holds totals, and was left out.", line=body.pop().line))

    width = max(len(row.cells) for row in (header, *body))
    check_size(cells=len(rows) * width)
    kept = [at for at in range(width) if header.at(at) or any(row.at(at) is not None for row in body)]
    check_size(len(body), len(kept))
    is_whole = len(kept) == width
    return Cells(
        column_names(map(header.at, kept)),
        [row.cells if is_whole and len(row.cells) == width else list(map(row.at, kept)) for row in body],
        [row.line for row in body],
        notes=tuple(notes),
        overfull=next((row.line for row in body if any(row.cells[len(header.cells) :])), None),
        **more,
    )


def _filled_rows(grid: Iterable[tuple[int, Sequence[Any]]]) -> list[Row]:
    rows: list[Row] = []
    for line, values in grid:
        check_size(len(rows) - TOP_ROWS)
        cells = [as_cell(value) for value in values]
        if cells.count(None) < len(cells):
            rows.append(Row(line, cells))
    return rows


def _header_position(top: list[Row]) -> int:
    """The first row with two cells, unless one further down is plainly the header."""
    broad = [position for position, row in enumerate(top) if row.breadth > 1]
    if not broad or (len(broad) == 1 and broad[0] > 1 and not _heads(top, broad[0], above=0)):
        return 0  # one column, with a stray separator in one of its lines

    start = broad[0]
    for position in broad[1:]:
        above = max((row.breadth for row in top[start:position] if not _is_detail(row)), default=0)
        start = position if _heads(top, position, above) else start
    return start


def _heads(top: list[Row], position: int, above: int) -> bool:
    """A row of words needs two of three signs: more cells than any row `above`, data below, and a gap above."""
    row, below = top[position], top[position + 1 :]
    if not below or row.breadth < above or not all(map(_is_word, row.filled)):
        return False

    named = [at for at, cell in enumerate(row.cells) if cell is not None]
    has_data = any(_is_datum(other.at(at)) for other in below[:2] for at in named)
    is_apart = row.line > top[position - 1].line + 1 and all(other.breadth <= row.breadth for other in below)
    return (row.breadth > above) + has_data + is_apart >= 2


def _is_preamble(rows: list[Row]) -> bool:
    """A header and a single row that say where the table below them was measured, as Open-Meteo writes."""
    return len(rows) == 4 and rows[0].at(0) != rows[2].at(0) and _starts_a_block(*rows[1:])


def _starts_another(header: Row, previous: Row, row: Row, following: Row) -> bool:
    """As daily figures do below hourly ones. A header that is only repeated does not."""
    return row.at(0) == header.at(0) and row.filled != header.filled and _starts_a_block(previous, row, following)


def _starts_a_block(previous: Row, row: Row, following: Row) -> bool:
    is_apart = row.line > previous.line + 1 and any(map(_is_figure, previous.filled))
    return is_apart and row.breadth > 1 and all(map(_is_word, row.filled)) and _is_figure(following.at(0))


def _is_detail(row: Row) -> bool:
    """Such as "Exported:, 2024-07-01"."""
    first = str(row.filled[0])
    return row.breadth <= 2 and (first.endswith((":", "：")) or first.startswith("# "))


def _is_units(row: Row, following: Row) -> bool:
    filled = [(at, cell) for at, cell in enumerate(row.cells) if cell is not None]
    are_units = all(isinstance(cell, str) and UNIT.fullmatch(cell) for _, cell in filled)
    return are_units and any(_is_figure(following.at(at)) for at, _ in filled)


def _is_total(row: Row, previous: Row) -> bool:
    words = {str(cell) for cell in row.filled if _is_word(cell)}
    has_figures = any(map(_is_figure, row.filled)) and any(map(_is_figure, previous.filled))
    return len(words) == 1 and has_figures and _is_word(row.filled[0]) and bool(TOTAL.fullmatch(words.pop()))


def _is_figure(cell: Cell) -> bool:
    return bool(NUMERIC.fullmatch(cell)) if isinstance(cell, str) else cell is not None


def _is_datum(cell: Cell) -> bool:
    return _is_figure(cell) or bool(IMAGE_NAME.search(str(cell)))


def _is_word(cell: Cell) -> bool:
    return isinstance(cell, str) and not _is_datum(cell) and not is_missing(cell)
