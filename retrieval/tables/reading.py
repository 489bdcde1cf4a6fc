"""Gives a table's cells their meaning: a kind for the table, a role and a type for each column, and then its rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
import shapely

from retrieval.errors import InputError
from retrieval.tables import columns as typed
from retrieval.tables import roles
from retrieval.tables.cells import Cell, Cells, as_text
from retrieval.tables.columns import DATE, NUMBER, TEXT, Column, Question
from retrieval.tables.dates import read_day_of_year
from retrieval.tables.geometries import from_text, in_degrees, is_on_earth, is_polygon, named_crs
from retrieval.tables.matching import IMAGE_NAME
from retrieval.tables.roles import DAY, FILE, GEOMETRY, IGNORED, LATITUDE, LONGITUDE, NAME, VALUE
from retrieval.tables.rows import Rows
from retrieval.wording import _

TYPE_OF_ROLE = {FILE: TEXT, NAME: TEXT, GEOMETRY: TEXT, DAY: DATE, LONGITUDE: NUMBER, LATITUDE: NUMBER}


@dataclass(frozen=True)
class Choices:
    """What the user has said. Whatever is empty is suggested, or asked about."""

    kind: str = ""
    sheet: str = ""
    dates: str = ""  # one of dates.ORDERS
    decimal: str = ""  # one of numbers.MARKS
    crs: str = ""
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by name: a role, a type or both


@dataclass
class ReadColumn:
    source: Column
    role: str
    type: str
    values: Sequence[Cell] = ()  # still the cells, while a question about them is open


@dataclass
class Reading:
    kind: str
    columns: list[ReadColumn]
    notes: list[str]
    questions: list[Question] = field(default_factory=list)  # the answered ones too, so that they can be changed
    problem: str = ""
    rows: Rows | None = None  # once no problem or open question is left

    def of(self, role: str) -> ReadColumn | None:
        return next((column for column in self.columns if column.role == role), None)


def read_table(cells: Cells, choices: Choices) -> Reading:
    columns = _with_whole_date([Column(name, cells.column(name), cells.lines) for name in cells.columns])
    shaped = _shape_column(columns, choices) if cells.geometries is None else None
    geometries = [from_text(as_text(cell)) for cell in shaped.cells] if shaped else cells.geometries

    has_polygons = geometries is not None and bool(is_polygon(np.array(geometries, dtype=object)).any())
    kind = choices.kind or roles.suggest_kind(columns, has_polygons=has_polygons)
    suggested = roles.suggest_roles([one for one in columns if one is not shaped], kind, is_placed=bool(geometries))
    reading = Reading(kind, _assigned(columns, suggested | {GEOMETRY: shaped}, choices, kind), list(cells.notes))

    is_settled = _convert(reading, cells, choices)
    try:
        _check(reading, cells, has_polygons=has_polygons)
        if is_settled:
            crs = named_crs(choices.crs) if choices.crs else None if reading.of(LONGITUDE) else cells.crs
            reading.rows = _rows(reading, cells.lines, _places(reading, cells.lines, geometries, crs))
    except InputError as error:
        reading.problem = str(error)
    return reading


def _with_whole_date(columns: list[Column]) -> list[Column]:
    """Weather stations give a date in parts: year, month and day, year and day of the year, or year and month."""
    year, month, day, count = (next(iter(roles.headed(columns, header)), None) for header in roles.DATE_PARTS)
    if not year or roles.headed(columns, roles.DATE_HEADER):
        return columns

    if month and day:
        parts = [year, month, day]
    elif count:
        parts = [year, count]
    elif month and not roles.has_files_or_days(columns):
        parts = [year, month]
    else:
        return columns

    written = zip(*(map(as_text, part.cells) for part in parts), strict=True)
    days = [read_day_of_year(*texts) or " ".join(texts) if count in parts else "-".join(texts) for texts in written]
    whole = Column("date", days, parts[0].lines)
    return [whole, *(one for one in columns if one not in parts)] if whole.mostly(typed.could_be_a_date) else columns


def _shape_column(columns: Sequence[Column], choices: Choices) -> Column | None:
    role = {column.name: choices.columns.get(column.name, {}).get("role") for column in columns}
    chosen = next((column for column in columns if role[column.name] == GEOMETRY), None)
    return chosen or roles.suggest_geometry([column for column in columns if not role[column.name]])


def _assigned(
    columns: Sequence[Column], suggested: Mapping[str, Column | None], choices: Choices, kind: str
) -> list[ReadColumn]:
    # The column that names a row names a file or a place, as the kind has it.
    key = FILE if kind == roles.FILES else NAME
    said = {column.name: choices.columns.get(column.name, {}) for column in columns}
    chosen = {name: key if one["role"] in (FILE, NAME) else one["role"] for name, one in said.items() if "role" in one}
    left = {column.name: role for role, column in suggested.items() if column and role not in chosen.values()}

    assigned = []
    for column in columns:
        role = chosen.get(column.name) or left.get(column.name, VALUE)
        wanted = TYPE_OF_ROLE.get(role) or said[column.name].get("type") or roles.suggest_value_type(column)
        assigned.append(ReadColumn(column, role, wanted, column.cells))
    return assigned


def _convert(reading: Reading, cells: Cells, choices: Choices) -> bool:
    """Gives the columns their values. Returns whether they all have them."""
    used = [column for column in reading.columns if column.role != IGNORED]
    for column in used:
        if column.type == TEXT:
            column.values = typed.as_texts(column.source, is_verbatim=column.role == FILE)

    dated = [(column, typed.date_meanings(column.source)) for column in used if column.type == DATE]
    counted = [
        (
            column,
            (typed.number_meanings if column.role == VALUE or choices.crs else typed.degree_meanings)(column.source),
        )
        for column in used
        if column.type == NUMBER
    ]
    # Where a comma is the decimal mark, spreadsheets put semicolons between cells. So here, 1.234 is not 1234.
    has_commas = any("," in text for column, _ in counted for text in column.source.texts)
    evident = "point" if cells.commas_separate and not has_commas else ""
    return all(
        [
            _settle(reading, dated, "dates", choices.dates),
            _settle(reading, counted, "decimal", choices.decimal, evident),
        ]
    )


def _settle(
    reading: Reading, columns: list[tuple[ReadColumn, typed.Meanings]], asked: str, answer: str, evident: str = ""
) -> bool:
    evident = typed.proven(meanings for _, meanings in columns) or evident
    doubts = []
    for column, meanings in columns:
        way = next(iter(meanings))
        if typed.is_open(meanings):
            way = answer or ("" if typed.is_mixed(meanings) else evident)
            if answer or way not in meanings:
                doubts.append(typed.ask(column.source, meanings, asked, way))
        if way in meanings:
            reading.notes += filter(None, _give_values(column, meanings[way], reading.kind))

    if doubts:
        reading.questions.append(max(doubts, key=lambda doubt: doubt.is_open))
    return not any(doubt.is_open for doubt in doubts)


def _give_values(column: ReadColumn, meaning: Mapping[str, Cell], kind: str) -> tuple[str, str]:
    """Returns its notes. Outside a table of observations, 9999 is as likely an area or a price."""
    column.values, unread = typed.converted(column.source, meaning, column.type)
    if column.type == DATE:
        return unread, typed.note_on_months(column.source)
    if column.role != VALUE:
        return unread, ""
    column.values, coded = typed.without_stand_ins(column.source, column.values, high_too=kind == roles.OBSERVATIONS)
    return unread, coded


def _check(reading: Reading, cells: Cells, *, has_polygons: bool) -> None:
    if not cells.rows:
        raise InputError(_("The table has no rows below its column names."))
    if cells.overfull:
        raise InputError(
            _(
                "Line %(line)s has more cells than the header. A cell with a separator in it needs quotes.",
                line=cells.overfull,
            )
        )
    if (key := reading.of(FILE)) and IMAGE_NAME.search(key.source.name):
        raise InputError(
            _("The first row has %(name)s where a column's name should be. Add a row of names.", name=key.source.name)
        )

    for role in TYPE_OF_ROLE:
        if len(names := [column.source.name for column in reading.columns if column.role == role]) > 1:
            rivals = {"role": roles.ROLE_WORDS[role], "one": names[0], "other": names[1]}
            raise InputError(_("Only one column can be the %(role)s, and %(one)s and %(other)s both are.", **rivals))
    if bool(reading.of(LONGITUDE)) != bool(reading.of(LATITUDE)):
        raise InputError(_("A longitude needs a latitude, and a latitude a longitude."))
    if (day := reading.of(DAY)) and day.source.sample and not any(day.values):
        example = day.source.quote(day.source.sample[0])
        raise InputError(
            _(
                "The column %(column)s has %(example)s, and no whole date such as 2024-07-15.",
                column=day.source.name,
                example=example,
            )
        )

    needed = {roles.FILES: FILE, roles.ZONES: None if has_polygons else NAME, roles.OBSERVATIONS: DAY}[reading.kind]
    if needed and not reading.of(needed):
        lack = {"kind": roles.KIND_WORDS[reading.kind], "role": roles.ROLE_WORDS[needed]}
        raise InputError(
            _(
                "A table of %(kind)s needs a %(role)s column. Choose it among: %(columns)s.",
                columns=", ".join(cells.columns[:12]),
                **lack,
            )
        )


def _places(reading: Reading, lines: Sequence[int], geometries: Sequence[Any] | None, crs: Any) -> np.ndarray:
    longitude, latitude = reading.of(LONGITUDE), reading.of(LATITUDE)
    if longitude and latitude:
        pairs = np.array([longitude.values, latitude.values], dtype=float).T
        # A camera with no fix writes 0, 0.
        geometries = np.where(np.isfinite(pairs).all(axis=1) & pairs.any(axis=1), shapely.points(pairs), None).tolist()  # type: ignore[call-overload]
    if geometries is None:
        return np.full(len(lines), None)

    places = in_degrees(geometries, crs)
    if (off := ~is_on_earth(places) & ~shapely.is_missing(places)).any():
        x, y = max(shapely.get_coordinates(places[off][0]), key=lambda point: not (abs(point) <= (180, 90)).all())
        raise InputError(
            _(
                "Line %(line)s lies at %(x)s, %(y)s, which is no longitude and latitude. Mend it, swap the two, "
                "or give the projection's EPSG code.",
                line=lines[off.argmax()],
                x=f"{x:.10g}",
                y=f"{y:.10g}",
            )
        )
    if not (longitude and latitude):
        _note_rows(
            reading,
            lines,
            shapely.is_missing(places),
            lambda line: _("Line %(line)s has no geometry that can be read.", line=line),
        )
    return places


def _rows(reading: Reading, lines: Sequence[int], places: np.ndarray) -> Rows:
    key, dated = reading.of(FILE) or reading.of(NAME), reading.of(DAY)
    names = [as_text(name) for name in key.values] if key else [""] * len(lines)
    days: Sequence[Any] = dated.values if dated else [None] * len(lines)

    if reading.kind == roles.ZONES:
        _note_rows(
            reading,
            lines,
            ~is_polygon(places) & ~shapely.is_missing(places),
            lambda line: _("Line %(line)s has a point or a line, which outlines no zone.", line=line),
        )
        places = np.where(is_polygon(places), places, None)  # type: ignore[call-overload]
        _note_rows(
            reading,
            lines,
            np.array([not name for name in names]) & is_polygon(places),
            lambda line: _("Line %(line)s has no name, and its number is used.", line=line),
        )
        names = [name or (str(line) if place else "") for name, line, place in zip(names, lines, places, strict=True)]

    needed, keys = (DAY, days) if reading.kind == roles.OBSERVATIONS else (NAME, names)
    kept = [row for row, found in enumerate(keys) if found]
    if not kept:
        raise InputError(_("No row has a %(role)s.", role=roles.ROLE_WORDS[needed]))
    _note_rows(
        reading,
        lines,
        np.array([not found for found in keys]),
        lambda line: _("Line %(line)s has no %(role)s, and is left out.", line=line, role=roles.ROLE_WORDS[needed]),
    )

    values = {
        column.source.name: [str(cell) if isinstance(cell := column.values[row], date) else cell for row in kept]
        for column in reading.columns
        if column.role == VALUE
    }
    return Rows(
        [lines[row] for row in kept], [names[row] for row in kept], [days[row] for row in kept], places[kept], values
    )


def _note_rows(reading: Reading, lines: Sequence[int], which: np.ndarray, note_on: Callable[[int], str]) -> None:
    if count := int(which.sum()):
        reading.notes.append(typed.likewise(note_on(lines[int(which.argmax())]), count - 1))
