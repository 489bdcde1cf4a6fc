"""CSV that a spreadsheet opens rightly, and in which text stays text."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from labeling.formats.columns import Table
from labeling.formats.folders import Folder
from labeling.formats.places import centres_of
from labeling.formats.samples import Snapshot
from labeling.formats.spools import batches

# Where Excel is set to split at semicolons it ignores our quotes, so a cell may also start inside a text.
CELL_START, FORMULA = r"(?:^|(?<=[;\t\r\n]))", r"(?=[^\S\t\r\n]*\"*[=+\-@＝＋－＠])"
FORMULA_START, GUARD = re.compile(CELL_START + FORMULA), re.compile(f"{CELL_START}'{FORMULA}")
MAY_HOLD_A_FORMULA = re.compile(r"[\s\"=+\-@＝＋－＠]|.*[;\t\r\n]", re.DOTALL)


def csv_parts(rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # Without it, Excel reads the system's code page.
    for batch in batches(rows):
        out = io.StringIO()
        csv.writer(out).writerows([_guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in batch)
        yield out.getvalue().encode()


def unguarded(text: str) -> str:
    """A cell as it was before it was written."""
    return GUARD.sub("", text) if "'" in text else text


def write(snapshot: Snapshot, folder: Folder) -> None:
    with folder.open("labels.csv") as out:
        out.writelines(csv_parts(_rows(snapshot)))


def _rows(snapshot: Snapshot) -> Iterator[Iterable[object]]:
    table = Table(snapshot)
    yield [*table.fields, *(("longitude", "latitude") if snapshot.has_places else ())]
    for batch in batches(table):
        samples, rows = zip(*batch, strict=True)
        yield from map(list.__add__, rows, centres_of(samples)) if snapshot.has_places else rows


@lru_cache(maxsize=256)
def _guarded(text: str) -> str:
    return FORMULA_START.sub("'", text) if MAY_HOLD_A_FORMULA.match(text) else text
