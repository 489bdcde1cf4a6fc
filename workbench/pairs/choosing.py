"""Which pairs a search's dates choose: for each place, the one from its first to its last image within them."""

from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

import numpy as np

from retrieval.change.folders import first_day
from retrieval.context.conditions import Conditions
from workbench.catalog.models import Item, Pair, VectorSet
from workbench.pairs.pairing import of_one_place
from workbench.pairs.sides import sides_of
from workbench.pairs.storing import store_pairs


class Dated(NamedTuple):
    """The pairs that are not retired. A day is an ordinal, or NaN. A pair that was not matched by place has place 0."""

    rows: np.ndarray
    before: np.ndarray  # item ids
    after: np.ndarray
    first_days: np.ndarray
    last_days: np.ndarray
    places: np.ndarray
    skips_dates: np.ndarray


def apart_from_pairs(vector_set: VectorSet, filters: Conditions) -> tuple[Conditions, np.ndarray | None]:
    """The filters that are left to apply, and the rows of the pairs that their dates choose, or None for all."""
    if not vector_set.project.of_pairs:
        return filters, None
    return replace(filters, start=None, end=None), _chosen(vector_set, filters.start, filters.end)


def _chosen(vector_set: VectorSet, start: date | None, end: date | None) -> np.ndarray | None:
    """It makes the pairs that nobody has asked for before."""
    if not (start or end or vector_set.pairs.filter(skips_dates=True).exists()):
        return None

    pairs = _dated_now(vector_set)
    if not (start or end):
        return pairs.rows[~pairs.skips_dates]

    spans, within = _spans(pairs, start, end)
    if missing := spans - set(_keys(pairs, within & (pairs.places > 0))):
        sides = {side.item: side for side in sides_of(vector_set, Item.windows.filter(project=vector_set.project))}
        possible = [
            (sides[before], sides[after]) for before, after in sorted(missing) if {before, after} <= sides.keys()
        ]
        store_pairs(vector_set, [of_one_place(*two, skips_dates=True) for two in possible])
        pairs = _dated_now(vector_set)
        spans, within = _spans(pairs, start, end)

    placed = np.flatnonzero(within & (pairs.places > 0))
    within[placed] = [key in spans for key in _keys(pairs, placed)]
    return pairs.rows[within]


def _spans(pairs: Dated, start: date | None, end: date | None) -> tuple[set[tuple[int, int]], np.ndarray]:
    """Each place's first and last side within the dates, and a mask of the pairs that lie within them."""
    least, most = (start or date.min).toordinal(), (end or date.max).toordinal()
    within = (np.fmin(pairs.first_days, pairs.last_days) >= least) & (
        np.fmax(pairs.first_days, pairs.last_days) <= most
    )

    steps = np.flatnonzero(within & (pairs.places > 0) & ~pairs.skips_dates)
    steps = steps[np.lexsort((pairs.first_days[steps], pairs.places[steps]))]
    _places, firsts, counts = np.unique(pairs.places[steps], return_index=True, return_counts=True)
    ends = zip(pairs.before[steps[firsts]].tolist(), pairs.after[steps[firsts + counts - 1]].tolist(), strict=True)
    return set(ends), within


def _keys(pairs: Dated, which: np.ndarray) -> list[tuple[int, int]]:
    return list(zip(pairs.before[which].tolist(), pairs.after[which].tolist(), strict=True))


def _dated_now(vector_set: VectorSet) -> Dated:
    return _dated(vector_set.uid, vector_set.pair_count, vector_set.vacancy_revision)


@lru_cache(maxsize=4)
def _dated(uid: UUID, *revisions: int) -> Dated:
    columns = ("row", "before_id", "after_id", "before_date", "after_date", "place", "skips_dates")
    rows = Pair.objects.filter(vector_set__uid=uid, item__retired=False).values_list(*columns)
    places = {"": 0}
    table = [
        (*ids, _ordinal(first), _ordinal(last), places.setdefault(place, len(places)), skips)
        for *ids, first, last, place, skips in rows.iterator()
    ]
    kinds = (np.int64, np.int64, np.int64, float, float, np.int64, bool)
    return Dated(*(one.astype(kind) for one, kind in zip(np.reshape(table, (-1, len(kinds))).T, kinds, strict=True)))


@lru_cache(maxsize=4096)
def _ordinal(when: str) -> float:
    return day.toordinal() if (day := first_day(when)) else np.nan
