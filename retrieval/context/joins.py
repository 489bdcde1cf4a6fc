"""Says which rows of zones and observations speak of which items."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import scipy
import shapely

from retrieval.context.ground import Ground, in_space
from retrieval.context.records import Record

Values = Mapping[str, str | float]

MOST_DAYS_APART = 3  # or half the usual gap between a place's rows, for monthly figures and the like
MOST_METRES_APART = 100_000
STATIONS_TRIED = 3  # the nearest may have no row for the day
PREFERENCE_DIGITS = 2


@dataclass(frozen=True)
class Join:
    """Pairs of an item and a row. Of an item's rows that have a column, the first gives its value."""

    rows: Sequence[Values]
    items: np.ndarray
    row_of: np.ndarray


def days_of(records: Sequence[Record]) -> np.ndarray:
    return np.array([record.day.toordinal() if record.day else np.nan for record in records], dtype=np.float32)


def days_of_reach(days: Sequence[int] | np.ndarray) -> int:
    """By how many days an image may miss a row of a place that has rows on these days, in order."""
    return max(MOST_DAYS_APART, int(np.median(np.diff(days)) / 2) if len(days) > 2 else 0)


def join_zones(zones: Sequence[Record], ground: Ground, days: np.ndarray) -> Join:
    """The zone that covers most of an item comes first, then the smaller, then the row nearest in date."""
    areas = np.array([zone.geometry for zone in zones], dtype=object)
    which, items, shares = ground.overlaps(areas)

    apart = np.abs(days_of(zones)[which] - days[items])
    order = np.lexsort((apart, shapely.area(areas)[which], -shares.round(PREFERENCE_DIGITS)))
    return Join([zone.values for zone in zones], items[order], which[order])


class Observations:
    """One table, as a row a day for each of its places."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.columns = list(dict.fromkeys(name for record in records for name in record.values))
        places = _by_place(records)
        self._places = [place[0] for place in places]

        daily = [_daily(place) for place in places]
        self._days = [days_of(rows) for rows in daily]
        self._rows = [record.values for rows in daily for record in rows]

    def join(self, ground: Ground, days: np.ndarray, named: Callable[[str], np.ndarray]) -> Join:
        """Each item takes the row of its place that is nearest in date. `named` masks the items of a named place."""
        pairs, first = [np.empty((3, 0), dtype=np.int64)], 0
        for known, (items, ranks) in zip(self._days, _served(self._places, ground, named), strict=True):
            nearest = _nearest_days(known, days[items])
            pairs.append(np.stack([items, first + nearest, ranks])[:, nearest >= 0])
            first += len(known)

        items, row_of, ranks = np.concatenate(pairs, axis=1)
        order = np.argsort(ranks, kind="stable")
        used, row_of = np.unique(row_of[order], return_inverse=True)
        return Join([self._rows[row] for row in used], items[order], row_of)


def _by_place(records: Sequence[Record]) -> list[list[Record]]:
    places = defaultdict(list)
    where = shapely.to_wkb(np.array([record.geometry for record in records], dtype=object))
    for record, geometry in zip(records, where, strict=True):
        places[geometry or record.name.casefold()].append(record)
    return list(places.values())


def _served(
    places: list[Record], ground: Ground, named: Callable[[str], np.ndarray]
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each place its items, with a rank that is lower where the place is the better witness."""
    stations = {number: place.geometry.centroid for number, place in enumerate(places) if place.geometry}
    near = dict(zip(stations, _near_stations(list(stations.values()), ground), strict=True))

    served = []
    for number, place in enumerate(places):
        if number in near and ground.is_placed.any():
            served.append(near[number])
            continue

        mask = named(place.name) if place.name else np.zeros(len(ground.shapes), dtype=bool)
        # A row that names no place, or a table's only place if it is no zone, holds for the whole project.
        is_general = not (place.name or place.geometry) or (len(places) == 1 and not mask.any())
        items = np.flatnonzero(mask | is_general)
        served.append((items, np.full(len(items), STATIONS_TRIED if is_general else -1)))
    return served


def _near_stations(stations: list[shapely.Point], ground: Ground) -> list[tuple[np.ndarray, np.ndarray]]:
    if not stations:
        return []

    placed, tree = np.flatnonzero(ground.is_placed), scipy.spatial.KDTree(in_space(shapely.get_coordinates(stations)))
    _, nearest = tree.query(in_space(ground.centres[placed]), STATIONS_TRIED, distance_upper_bound=MOST_METRES_APART)

    order = np.argsort(nearest, axis=None, kind="stable")
    groups = np.split(order, np.searchsorted(nearest.ravel()[order], np.arange(1, len(stations) + 1)))[:-1]
    return [(placed[group // STATIONS_TRIED], group % STATIONS_TRIED) for group in groups]


def _daily(place: list[Record]) -> list[Record]:
    """One row a day, in order: the mean of each number, and the last of each text."""
    by_day = defaultdict(list)
    for record in place:
        by_day[record.day].append(record)

    dated = sorted(day for day in by_day if day)
    return [_merged(by_day[day]) for day in dated] or [_merged(place)]


def _merged(records: list[Record]) -> Record:
    if len(records) == 1:
        return records[0]

    values = {column: value for record in records for column, value in record.values.items()}
    for column in values:
        numbers = [value for record in records if not isinstance(value := record.values.get(column, ""), str)]
        values[column] = fmean(numbers) if numbers else values[column]
    return Record(day=records[0].day, values=values)


def _nearest_days(known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Positions in `known`, or -1. A place whose rows have no dates holds for every day."""
    if np.isnan(known[0]):
        return np.zeros(len(wanted), dtype=np.int64)

    nearest = np.searchsorted((known[1:] + known[:-1]) / 2, wanted)
    return np.where(np.abs(known[nearest] - wanted) <= days_of_reach(known), nearest, -1)
