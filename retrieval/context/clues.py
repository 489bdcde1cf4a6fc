"""Each condition as a filter, as soft evidence, and in words.

A fit runs from 0 to 1, and is NaN for an item of which the thing is not known. Nearness is `1 / (1 + gap / half)`:
its long tail still ranks the nearer first in an archive with one date a year.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Protocol

import numpy as np
import shapely
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from retrieval.context.conditions import Conditions
from retrieval.context.facts import Facts
from retrieval.context.ground import metres_across
from retrieval.tables.cells import as_text
from retrieval.wording import _

HALF_AT_DAYS = 7
HALF_AT_SHARE_ACROSS, HALF_AT_LEAST_METRES = 0.25, 250
HALF_AT_DEVIATIONS = 0.25
JUST_OUTSIDE = 0.6  # the fit next to a zone or a range, so that being in it counts


class Source(StrEnum):
    DATE = "date"
    PLACE = "place"
    ATTRIBUTES = "attributes"
    WEATHER = "weather"  # anything from a table of observations
    REPORTS = "reports"


class Clue(Protocol):
    @property
    def source(self) -> Source: ...

    def fit(self, facts: Facts) -> np.ndarray: ...

    def say(self, facts: Facts, item: int) -> str:
        """Only for an item that has a fit."""


@dataclass(frozen=True)
class Dates:
    start: date | None
    end: date | None
    source = Source.DATE

    def keeps(self, facts: Facts) -> np.ndarray:
        return self.days_off(facts.days) == 0

    def fit(self, facts: Facts) -> np.ndarray:
        return self.fit_of(facts.days)

    def fit_of(self, days: np.ndarray) -> np.ndarray:
        return nearness(self.days_off(days), HALF_AT_DAYS)

    def say(self, facts: Facts, item: int) -> str:
        off = int(self.days_off(facts.days[item]))
        if not off:
            return _("within the dates")
        days = in_days(off)
        return _("%(days)s after the dates", days=days) if off > 0 else _("%(days)s before the dates", days=days)

    def days_off(self, days: np.ndarray) -> np.ndarray:
        return days - np.clip(days, (self.start or date.min).toordinal(), (self.end or date.max).toordinal())


@dataclass(frozen=True)
class Place:
    areas: tuple[tuple[str, BaseGeometry], ...]  # by name. Any of them will do
    source = Source.PLACE

    def keeps(self, facts: Facts) -> np.ndarray:
        return np.any([np.zeros(len(facts), bool), *(facts.ground.within(area) for _, area in self.areas)], axis=0)

    def fit(self, facts: Facts) -> np.ndarray:
        best = np.full(len(facts), np.nan, dtype=np.float32)
        for _name, area in self.areas:
            half = max(HALF_AT_SHARE_ACROSS * metres_across(area), HALF_AT_LEAST_METRES)
            best = np.fmax(best, _in_or_near(facts.metres_to(area), half))
        return best

    def knows(self, facts: Facts, item: int) -> bool:
        return bool(self.areas and facts.ground.is_placed[item])

    def say(self, facts: Facts, item: int) -> str:
        metres, name = min((float(facts.metres_to(area)[item]), name) for name, area in self.areas)
        if not metres:
            return _("in %(place)s", place=name)
        if metres < 1000:
            return _("%(metres)s m from %(place)s", metres=f"{metres:.0f}", place=name)
        return _("%(kilometres)s km from %(place)s", kilometres=f"{metres / 1000:,.1f}", place=name)


@dataclass(frozen=True)
class OneOf:
    column: str
    values: tuple[str, ...]
    source: Source

    def keeps(self, facts: Facts) -> np.ndarray:
        return facts.column(self.column).among(self.values)

    def fit(self, facts: Facts) -> np.ndarray:
        return np.where(facts.column(self.column).codes < 0, np.nan, self.keeps(facts))

    def knows(self, facts: Facts, item: int) -> bool:
        return bool(facts.column(self.column).codes[item] >= 0)

    def say(self, facts: Facts, item: int) -> str:
        text = as_text(facts.column(self.column).cell(item))
        if text.casefold() in map(str.casefold, self.values):
            return _("%(column)s is %(value)s", column=self.column, value=text)
        return _("%(column)s is %(value)s, not %(wanted)s", column=self.column, value=text, wanted=self.values[0])


@dataclass(frozen=True)
class Between:
    column: str
    least: float | None
    most: float | None
    source: Source

    def keeps(self, facts: Facts) -> np.ndarray:
        return self._off(facts.column(self.column).numbers) == 0

    def fit(self, facts: Facts) -> np.ndarray:
        numbers = facts.column(self.column).numbers
        return _in_or_near(self._off(numbers), HALF_AT_DEVIATIONS * deviation(numbers))

    def say(self, facts: Facts, item: int) -> str:
        number = facts.column(self.column).numbers[item]
        details = {"column": self.column, "range": range_in_words(self.least, self.most), "value": f"{number:.4g}"}
        if self._off(np.array(number)):
            return _("%(column)s not %(range)s (%(value)s)", **details)
        return _("%(column)s %(range)s (%(value)s)", **details)

    def _off(self, numbers: np.ndarray) -> np.ndarray:
        return numbers - np.clip(numbers, self.least, self.most)


def clues_of(conditions: Conditions, facts: Facts) -> Iterator[Dates | Place | OneOf | Between]:
    def source_of(column: str) -> Source:
        return Source.WEATHER if facts.is_observed(column) else Source.ATTRIBUTES

    if conditions.start or conditions.end:
        yield Dates(conditions.start, conditions.end)
    if conditions.zones:
        yield _in_zones(conditions.zones, facts)
    if conditions.region:
        yield Place(((_("the region"), shapely.make_valid(shape(dict(conditions.region)))),))
    for column, values in conditions.attributes.items():
        yield OneOf(column, values, source_of(column))
    for column, (least, most) in conditions.ranges.items():
        yield Between(column, least, most, source_of(column))


def kept_by(filters: Conditions, facts: Facts) -> np.ndarray:
    """An item of which a filtered thing is not known is left out."""
    return np.all([np.ones(len(facts), bool), *(clue.keeps(facts) for clue in clues_of(filters, facts))], axis=0)


def nearness(gap: np.ndarray, half: float) -> np.ndarray:
    return 1 / (1 + np.abs(gap) / half)


def deviation(numbers: np.ndarray) -> float:
    known = numbers[~np.isnan(numbers)]
    return (float(known.std()) if len(known) else 0) or 1


def in_days(count: int) -> str:
    return _("1 day") if abs(count) == 1 else _("%(count)s days", count=f"{abs(count):,}")


def range_in_words(least: float | None, most: float | None) -> str:
    if least is None:
        return _("below %(most)s", most=f"{most:g}")
    if most is None:
        return _("above %(least)s", least=f"{least:g}")
    if least == most:
        return f"{least:g}"
    return _("between %(least)s and %(most)s", least=f"{least:g}", most=f"{most:g}")


def _in_zones(names: tuple[str, ...], facts: Facts) -> Place | OneOf:
    areas = tuple((name, area) for name in names if (area := facts.zone(name)))
    column = None if areas else next(filter(None, map(facts.column_naming, names)), None)
    return OneOf(column, names, Source.PLACE) if column else Place(areas)


def _in_or_near(gap: np.ndarray, half: float) -> np.ndarray:
    return np.where(gap == 0, 1, JUST_OUTSIDE * nearness(gap, half))
