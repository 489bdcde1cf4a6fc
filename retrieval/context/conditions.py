"""When, where and under what circumstances. One shape serves as a hard filter and as soft evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Self


@dataclass(frozen=True)
class Conditions:
    start: date | None = None  # both days count
    end: date | None = None
    zones: tuple[str, ...] = ()  # any of them
    region: Mapping[str, Any] | None = None  # a GeoJSON geometry, in longitude and latitude
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by column: any of these values
    ranges: Mapping[str, tuple[float | None, float | None]] = field(default_factory=dict)  # by column: least, most
    words: str = ""  # that one of its captions has. Only as a filter

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def as_json(self) -> dict[str, Any]:
        """Only what is set."""
        fields = {
            "start": self.start and self.start.isoformat(),
            "end": self.end and self.end.isoformat(),
            "zones": list(self.zones),
            "region": self.region,
            "attributes": {column: list(values) for column, values in self.attributes.items()},
            "ranges": {column: list(ends) for column, ends in self.ranges.items()},
            "words": self.words,
        }
        return {name: value for name, value in fields.items() if value}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        start, end = (date.fromisoformat(fields[name]) if fields.get(name) else None for name in ("start", "end"))
        return cls(
            start=start,
            end=end,
            zones=tuple(fields.get("zones", ())),
            region=fields.get("region"),
            attributes={column: tuple(values) for column, values in fields.get("attributes", {}).items()},
            ranges={column: (least, most) for column, (least, most) in fields.get("ranges", {}).items()},
            words=fields.get("words", ""),
        )
