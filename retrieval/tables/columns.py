"""Reads a column as text, numbers or dates. Where its cells could mean two things, it asks."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from retrieval.tables.cells import Cell, as_text, as_typed
from retrieval.tables.dates import ORDERS, read_counted, read_date, read_month
from retrieval.tables.numbers import MARKS, is_blank, is_code, is_missing, read_degrees, read_number, stand_ins
from retrieval.wording import _

TEXT, NUMBER, DATE = TYPES = ("text", "number", "date")
SAMPLE = 500
SHOWN = 40  # letters of a cell that a message quotes

Meanings = dict[str, dict[str, Cell]]  # by way of writing: what each text then means

MONTHS = (
    *(_("January"), _("February"), _("March"), _("April"), _("May"), _("June")),
    *(_("July"), _("August"), _("September"), _("October"), _("November"), _("December")),
)


@dataclass(frozen=True)
class Answer:
    way: str
    meaning: str  # of the cell that was asked about


@dataclass(frozen=True)
class Question:
    field: str  # the choice that answers it
    text: str
    answers: list[Answer]
    is_open: bool


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Sequence[Cell]
    lines: Sequence[int]

    @cached_property
    def texts(self) -> list[str]:
        """Each once, without those that stand for an empty cell."""
        return [cell for cell in dict.fromkeys(self.cells) if isinstance(cell, str) and not is_missing(cell)]

    @cached_property
    def sample(self) -> Sequence[Cell]:
        """Cells that are not empty, from all along the column."""
        filled = [cell for cell in self.cells if cell is not None]
        spread = [cell for cell in filled[:: len(filled) // SAMPLE + 1] if not is_missing(str(cell))]
        return spread or [*self.texts, *(cell for cell in filled if not isinstance(cell, str))][:SAMPLE]

    def mostly(self, fits: Callable[[Cell], object]) -> bool:
        return 2 * sum(bool(fits(cell)) for cell in self.sample) >= len(self.sample) > 0

    def quote(self, cell: Cell) -> str:
        return _("%(text)s on line %(line)s", text=repr(as_text(cell)[:SHOWN]), line=self.lines[self.cells.index(cell)])


def suggest_type(column: Column) -> str:
    if column.mostly(_is_plainly_a_date):
        return DATE
    return NUMBER if column.mostly(_is_number) and not any(map(is_code, column.texts)) else TEXT


def could_be_a_date(cell: Cell) -> bool:
    text = as_text(cell)
    return bool(isinstance(cell, date) or _in_any_order(text) or any(read_date(text, order) for order in ORDERS))


def as_texts(column: Column, *, is_verbatim: bool) -> list[Cell]:
    texts = {cell: text for cell in set(column.cells) if (text := as_text(cell)) and not is_blank(text)}
    return list(map((texts if is_verbatim else {cell: as_typed(texts[cell]) for cell in texts}).get, column.cells))


def number_meanings(column: Column) -> Meanings:
    return _fitting({mark: _read_all(column.texts, read_number, mark) for mark in MARKS})


def degree_meanings(column: Column) -> Meanings:
    """A longitude has no thousands, so either mark is its decimal one."""
    return {"": _read_all(column.texts, _degrees, "point")}


def date_meanings(column: Column) -> Meanings:
    texts = [*column.texts, *(as_text(cell) for cell in set(column.cells) if isinstance(cell, float))]
    counted: dict[str, Cell] = {text: day for text in texts if (day := _in_any_order(text))}
    return _fitting({order: counted | _read_all(texts, read_date, order) for order in ORDERS})


def is_open(meanings: Meanings) -> bool:
    first, *others = meanings.values()
    return any(other != first for other in others)


def is_mixed(meanings: Meanings) -> bool:
    first, *others = meanings.values()
    return any(other.keys() != first.keys() for other in others)


def proven(all_meanings: Iterable[Meanings]) -> str:
    """The way of writing that a table's other columns leave no doubt about, if they agree."""
    ways = {way for meanings in all_meanings if len(meanings) == 1 for way in meanings if way}
    return ways.pop() if len(ways) == 1 else ""


def ask(column: Column, meanings: Meanings, field: str, way: str) -> Question:
    def told_apart(text: str) -> tuple[int, int]:
        found = [meaning.get(text) for meaning in meanings.values()]
        return len(set(found) - {None}), len(set(found))

    text = max(column.texts, key=told_apart)
    answers = [Answer(one, _in_words(meaning.get(text))) for one, meaning in meanings.items()]
    asked = _("In the column %(column)s, what does %(cell)s mean?", column=column.name, cell=column.quote(text))
    return Question(field, asked, answers, way not in meanings)


def converted(column: Column, meaning: Mapping[str, Cell], wanted: str) -> tuple[list[Cell], str]:
    """The values, and a note if some cells could not be read."""
    native = date if wanted == DATE else float
    values = {
        cell: cell if isinstance(cell, native) else meaning.get(as_text(cell)) for cell in dict.fromkeys(column.cells)
    }
    unread = [
        cell for cell, value in values.items() if value is None and cell is not None and not is_missing(str(cell))
    ]

    note = ""
    if unread:
        count = sum(map(set(unread).__contains__, column.cells))
        note = likewise(_unread(column, unread[0], wanted), count - 1)
    return [values[cell] for cell in column.cells], note


def without_stand_ins(column: Column, values: Sequence[Cell], *, high_too: bool) -> tuple[Sequence[Cell], str]:
    """The numbers with -999 and its like left empty, and a note if there were any."""
    codes = stand_ins({value for value in values if isinstance(value, float)}, high_too=high_too)
    if not codes:
        return values, ""

    rows = [row for row, value in enumerate(values) if value in codes]
    where = {"column": column.name, "cell": column.quote(column.cells[rows[0]])}
    note = _("In the column %(column)s, %(cell)s is taken for a code for no reading, and is left empty.", **where)
    return [None if value in codes else value for value in values], likewise(note, len(rows) - 1)


def note_on_months(column: Column) -> str:
    for cell in column.sample:
        if day := read_month(as_text(cell)):
            details = {"column": column.name, "cell": column.quote(cell), "day": day}
            return _("In the column %(column)s, a month is read as its middle day: %(cell)s is %(day)s.", **details)
    return ""


def likewise(note: str, others: int) -> str:
    return _("%(note)s The same goes for %(count)s more.", note=note, count=f"{others:,}") if others else note


def _unread(column: Column, cell: Cell, wanted: str) -> str:
    where = {"column": column.name, "cell": column.quote(cell)}
    if wanted == DATE:
        return _("In the column %(column)s, %(cell)s is not a date, and is left empty.", **where)
    return _("In the column %(column)s, %(cell)s is not a number, and is left empty.", **where)


def _in_any_order(text: str) -> date | None:
    return read_counted(text) or read_month(text)


def _read_all(texts: Iterable[str], read: Callable[[str, str], Cell], way: str) -> dict[str, Cell]:
    return {text: value for text in texts if (value := read(text, way)) is not None}


def _fitting(meanings: Meanings) -> Meanings:
    """The ways that read all that any of them can. In a column that mixes ways, none does, and all are left open."""
    readable = set().union(*meanings.values())
    whole = {way: meaning for way, meaning in meanings.items() if len(meaning) == len(readable)}
    return whole or {way: meaning for way, meaning in meanings.items() if meaning}


def _degrees(text: str, mark: str) -> float | None:
    number = read_number(text := text.replace(",", "."), mark)
    return read_degrees(text) if number is None else number


def _is_number(cell: Cell) -> bool:
    return (
        any(read_number(cell, mark) is not None for mark in MARKS) if isinstance(cell, str) else isinstance(cell, float)
    )


def _is_plainly_a_date(cell: Cell) -> bool:
    """With no header to say so, 1-2-03 is as likely a plot, and 45488 a yield."""
    if isinstance(cell, str):
        return bool(re.search(r"\d{4}", cell)) and any(read_date(cell, order) for order in ORDERS)
    return isinstance(cell, date)


def _in_words(value: Cell) -> str:
    if isinstance(value, date):
        return _("%(day)s %(month)s %(year)s", day=value.day, month=MONTHS[value.month - 1], year=value.year)
    return as_text(value) or _("nothing")
