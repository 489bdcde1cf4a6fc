"""CSV that a spreadsheet opens rightly, and in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable

# Where Excel is set to split at semicolons it ignores our quotes, so a cell may also start inside a text.
FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[^\S\t\r\n]*\"*[=+\-@＝＋－＠])")
DECIMALS = 4


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows([_cell(value) for value in row] for row in rows)
    # Without the byte order mark, Excel reads the system's code page.
    return out.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return FORMULA_START.sub("'", value)
    return round(value, DECIMALS) if isinstance(value, float) else value
