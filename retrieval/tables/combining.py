"""Makes one body of knowledge from several tables, of which a later one wins a column."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from retrieval.context.records import Record, Vocabulary
from retrieval.tables.dates import read_date
from retrieval.tables.rows import Rows

USUAL_VALUES = 200
LONGEST_VALUE = 40


def spelt_alike(tables: Sequence[Rows]) -> list[Rows]:
    """One table's "Crop" is the next one's "crop"."""
    spellings: dict[str, str] = {}
    return [
        replace(rows, values={spellings.setdefault(name.casefold(), name): rows.values[name] for name in rows.values})
        for rows in tables
    ]


def merged(earlier: Record, later: Record) -> Record:
    values = {**earlier.values, **later.values}
    return Record(earlier.name, later.day or earlier.day, later.geometry or earlier.geometry, values)


def zone_records(tables: Sequence[Rows]) -> list[Record]:
    """A row with no polygon adds its values to the polygons of its name: a layer of fields, and a sheet of crops."""
    records = [record for rows in tables for record in rows.records()]
    by_name = defaultdict(list)
    for record in records:
        if record.geometry is None:
            by_name[record.name.casefold()].append(record)

    zones = []
    for polygon in (record for record in records if record.geometry is not None):
        said = by_name.get(polygon.name.casefold(), [])
        always = reduce(merged, (record for record in said if not record.day), polygon)
        zones += [merged(always, record) for record in said if record.day] or [always]
    return zones


def vocabulary_of(tables: Sequence[Rows], zones: Sequence[Record]) -> Vocabulary:
    texts: dict[str, Counter[str]] = defaultdict(Counter)
    measures: dict[str, None] = {}
    for rows in tables:
        for column, cells in rows.values.items():
            first = next((cell for cell in cells if cell is not None), None)
            if isinstance(first, float):
                measures[column] = None
            elif first and not read_date(first, "ymd"):
                texts[column].update(filter(None, cells))

    attributes = {column: usual for column, counts in texts.items() if (usual := _usual(counts))}
    return Vocabulary(tuple(dict.fromkeys(zone.name for zone in zones)), attributes, tuple(measures))


def _usual(counts: Counter[str]) -> tuple[str, ...]:
    """A column of serial numbers or remarks has none."""
    least = 2 if len(counts) > USUAL_VALUES else 1
    common = counts.most_common(USUAL_VALUES)
    return tuple(text for text, count in common if count >= least and len(text) <= LONGEST_VALUE)
