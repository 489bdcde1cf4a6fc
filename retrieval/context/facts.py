"""The date, place and attributes of many items, a column at a time."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from retrieval.context.ground import Ground
from retrieval.context.joins import Join, Observations, Values, join_zones
from retrieval.context.records import Record
from retrieval.tables.cells import as_text

COLUMNS_KEPT = AREAS_KEPT = 64
ZONES_KEPT = 4096


@dataclass(frozen=True)
class Column:
    cells: list[str | float]
    codes: np.ndarray  # each item's place in `cells`, or -1

    def among(self, texts: Collection[str]) -> np.ndarray:
        return np.append(np.isin(self._folded, [text.casefold() for text in texts]), False)[self.codes]

    def cell(self, item: int) -> str | float:
        return self.cells[self.codes[item]]

    @cached_property
    def _folded(self) -> np.ndarray:
        return np.array([as_text(cell).casefold() for cell in self.cells], dtype=object)

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.array([*(np.nan if isinstance(cell, str) else cell for cell in self.cells), np.nan])[self.codes]


class Facts:
    """`days` are ordinals, or NaN. `own` has what files and scenes say of themselves, which outranks the rest.

    Joins and columns are worked out when first needed. Names are compared in any letter case.
    """

    def __init__(
        self,
        days: np.ndarray,
        shapes: np.ndarray,
        own: Sequence[Join] = (),
        zones: Sequence[Record] = (),
        observations: Sequence[Observations] = (),
    ) -> None:
        self.days, self.ground = days, Ground(shapes)
        self.zones, self._observations, self._own = zones, observations, own
        self.observed = list(dict.fromkeys(name for table in observations for name in table.columns))
        self.column: Callable[[str], Column] = lru_cache(COLUMNS_KEPT)(self._column)
        self.zone: Callable[[str], BaseGeometry | None] = lru_cache(ZONES_KEPT)(self._zone)
        self.metres_to: Callable[[BaseGeometry], np.ndarray] = lru_cache(AREAS_KEPT)(self.ground.metres_to)

    def __len__(self) -> int:
        return len(self.days)

    def has_zone(self, name: str) -> bool:
        return name.casefold() in self._zones_by_name or self.column_naming(name) is not None

    def column_naming(self, place: str) -> str | None:
        """A zone may have no polygon, and be only a value in a table of files."""
        for join, rows_by_text in zip(self._own, self._own_texts, strict=True):
            if rows := rows_by_text.get(place.casefold()):
                cells = join.rows[rows[0]].items()
                return next(column for column, cell in cells if as_text(cell).casefold() == place.casefold())
        return None

    def is_observed(self, column: str) -> bool:
        return column.casefold() in map(str.casefold, self.observed)

    def places_of(self, items: np.ndarray) -> list[Record]:
        """Each one's shape, and its own texts, which may name its place."""
        texts: dict[int, Values] = {item: {} for item in items.tolist()}
        for join in self._own:
            chosen = np.isin(join.items, items)
            for item, row in zip(join.items[chosen].tolist(), join.row_of[chosen], strict=True):
                own = {column: cell for column, cell in join.rows[row].items() if isinstance(cell, str)}
                texts[item] = {**own, **texts[item]}
        return [Record(geometry=self.ground.shapes[item], values=values) for item, values in texts.items()]

    def elsewhere(self, days: np.ndarray, places: Sequence[Record]) -> "Facts":
        """What the same zones and observations say of each of these places on each of these days."""
        place_of = np.tile(np.arange(len(places)), len(days))
        shapes = np.array([place.geometry for place in places], dtype=object)[place_of]
        own = Join([place.values for place in places], np.arange(len(place_of)), place_of)
        return Facts(np.repeat(days, len(places)).astype(np.float32), shapes, [own], self.zones, self._observations)

    @cached_property
    def calendar(self) -> tuple[np.ndarray, np.ndarray]:
        """The days that there are, and each item's place among them."""
        return np.unique(self.days, return_inverse=True)

    def _zone(self, name: str) -> BaseGeometry | None:
        parts = self._zones_by_name.get(name.casefold())
        return shapely.union_all(parts) if parts else None

    def _column(self, name: str) -> Column:
        cells: dict[str | float, int] = {}
        codes = np.full(len(self), -1, dtype=np.int32)

        for join in (*self._own, self._in_zones, *(self._at_places if self.is_observed(name) else ())):
            spellings = [key for key in set().union(*join.rows) if key.casefold() == name.casefold()]
            for key in sorted(spellings):
                of_row = np.array([cells.setdefault(row[key], len(cells)) if key in row else -1 for row in join.rows])
                useful = (of_row[join.row_of] >= 0) & (codes[join.items] < 0)
                items, firsts = np.unique(join.items[useful], return_index=True)
                codes[items] = of_row[join.row_of[useful][firsts]]
        return Column(list(cells), codes)

    @cached_property
    def _zones_by_name(self) -> dict[str, list[BaseGeometry | None]]:
        named = defaultdict(list)
        for zone in self.zones:
            named[zone.name.casefold()].append(zone.geometry)
        return dict(named)

    @cached_property
    def _in_zones(self) -> Join:
        return join_zones(self.zones, self.ground, self.days)

    @cached_property
    def _at_places(self) -> list[Join]:
        return [table.join(self.ground, self.days, self._named) for table in self._observations]

    def _named(self, place: str) -> np.ndarray:
        """The items in the zone of this name, or whose own attributes name it."""
        zone = self.zone(place)
        mask = self.ground.within(zone) if zone else np.zeros(len(self), dtype=bool)
        for join, rows_by_text in zip(self._own, self._own_texts, strict=True):
            if rows := rows_by_text.get(place.casefold()):
                mask[join.items[np.isin(join.row_of, rows)]] = True
        return mask

    @cached_property
    def _own_texts(self) -> list[dict[str, list[int]]]:
        found: list[dict[str, list[int]]] = [defaultdict(list) for _ in self._own]
        for rows_by_text, join in zip(found, self._own, strict=True):
            for number, row in enumerate(join.rows):
                for text in filter(lambda cell: isinstance(cell, str), row.values()):
                    rows_by_text[as_text(text).casefold()].append(number)
        return found
