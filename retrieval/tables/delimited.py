"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from retrieval.errors import InputError
from retrieval.tables.cells import Cells, check_size
from retrieval.tables.decoding import decode
from retrieval.tables.grids import TOP_ROWS, find_table
from retrieval.wording import _

SEPARATORS = "\t,;|"
SAMPLE = 2**16
# Lines that hold no cells: Excel's hint at the separator, and the fence around text that was copied from a chat.
FRAMING = re.compile(r"sep=.?|```\w*")


def read_delimited(data: bytes) -> Cells:
    text, notes = decode(data)
    separator = max(SEPARATORS, key=lambda separator: _fit(text[:SAMPLE], separator))
    check_size(cells=text.count(separator) + max(text.count("\n"), text.count("\r")))
    return find_table(_rows(text, separator), notes=notes, commas_separate=separator == ",")


def _fit(sample: str, separator: str) -> tuple[bool, float, int]:
    """Whether it splits most rows, the share of them that it splits alike, and into how many cells."""
    rows = csv.reader(io.StringIO(sample, newline=None), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(filter(None, rows), TOP_ROWS))
    total, unsplit = widths.total() or 1, widths.pop(1, 0)
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return widths.total() > unsplit, count / total, width


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, or a quote that is never closed would swallow the rest of the file.
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if row and not (FRAMING.fullmatch(row[0]) and not any(row[1:])):
                yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            _('Line %(line)s has a quote (") that is not closed, or a very long cell.', line=line)
        ) from None
