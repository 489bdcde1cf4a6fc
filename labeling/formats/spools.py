"""Rows that wait on the disk, so that memory does not follow their number."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

ROWS_AT_ONCE = 2000


def batches[Row](rows: Iterable[Row], size: int = ROWS_AT_ONCE) -> Iterator[list[Row]]:
    stream = iter(rows)
    while batch := list(islice(stream, size)):
        yield batch


class Spool:
    """Rows come back as JSON has them: tuples as lists, and times as text."""

    def __init__(self, folder: Path) -> None:
        descriptor, name = tempfile.mkstemp(dir=folder)
        os.close(descriptor)
        self._path, self._count = Path(name), 0

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Any]:
        with self._path.open("rb") as file:
            for line in file:
                yield from orjson.loads(line)

    def extend(self, rows: Iterable[Any]) -> "Spool":
        with self._path.open("ab") as file:
            for batch in batches(rows):
                file.write(orjson.dumps(batch, option=orjson.OPT_APPEND_NEWLINE))
                self._count += len(batch)
        return self
