"""What a table says, kept by column: a million rows as records would take several times the memory."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import numpy as np
import shapely

from retrieval.context.records import Record


@dataclass(frozen=True)
class Rows:
    lines: Sequence[int]
    names: Sequence[str]
    days: Sequence[date | None]
    geometries: np.ndarray  # in longitude and latitude, or None
    values: Mapping[str, Sequence[Any]]  # by column: a text, a number or None for each row

    def __len__(self) -> int:
        return len(self.lines)

    def record(self, row: int, *, name: str = "") -> Record:
        values = {column: value for column, cells in self.values.items() if (value := cells[row]) is not None}
        return Record(name or self.names[row], self.days[row], self.geometries[row], values)

    def records(self) -> list[Record]:
        return [self.record(row) for row in range(len(self))]

    def pack(self) -> bytes:
        fields = {
            "lines": list(self.lines),
            "names": self.names,
            "days": [day and day.toordinal() for day in self.days],
            "geometries": shapely.to_wkb(self.geometries, hex=True).tolist(),
            "values": self.values,
        }
        return zlib.compress(json.dumps(fields).encode(), 1)

    @classmethod
    def unpack(cls, data: bytes | memoryview) -> Self:
        fields = json.loads(zlib.decompress(data))
        days = {count: count and date.fromordinal(count) for count in set(fields["days"])}
        geometries = shapely.from_wkb(np.array(fields["geometries"], dtype=object))
        values = {column: _shared(cells) for column, cells in fields["values"].items()}
        return cls(fields["lines"], fields["names"], [days[count] for count in fields["days"]], geometries, values)


def _shared(cells: list[Any]) -> list[Any]:
    """One "maize" in memory, and not one for each row."""
    kept: dict[Any, Any] = {}
    return [kept.setdefault(cell, cell) for cell in cells]
