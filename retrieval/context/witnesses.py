"""Evidence that nobody has to ask for: reports nearby, and weather like that of the time and place that is sought."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from retrieval.context.clues import Clue, Dates, OneOf, Place, Source, clues_of, deviation, in_days, nearness
from retrieval.context.conditions import Conditions
from retrieval.context.facts import Facts
from retrieval.context.records import Record, Sighting
from retrieval.wording import _, listed

HALF_KNOWN = 0.5  # the nearness in place, or in time, where the report or the item does not give it
MOST_DAYS_SAMPLED = 31
FIGURES_TOLD = 3
SIMILAR_WITHIN = 1  # standard deviations


@dataclass(frozen=True)
class NearReports:
    """How near an item is, in place and time together, to the report that is nearest."""

    sightings: Sequence[Sighting]
    facts: Facts
    source = Source.REPORTS

    def fit(self, facts: Facts) -> np.ndarray:
        return self._nearest[0]

    def say(self, facts: Facts, item: int) -> str:
        sighting = self.sightings[self._nearest[1][item]]
        where = [clue.say(facts, item) for clue in _where(sighting, facts) if clue.knows(facts, item)]
        return listed([_when(sighting, facts.days[item]), *where])

    @cached_property
    def _nearest(self) -> tuple[np.ndarray, np.ndarray]:
        by_place = defaultdict(list)
        for number, sighting in enumerate(self.sightings):
            by_place[_where(sighting, self.facts)].append(number)

        best, which = np.full(len(self.facts), np.nan, dtype=np.float32), np.zeros(len(self.facts), dtype=np.int64)
        for clues, numbers in by_place.items():
            when, nearest = self._nearest_in_time(numbers)
            where = reduce(np.fmin, (clue.fit(self.facts) for clue in clues), np.full_like(best, np.nan))
            fit = np.nan_to_num(when, nan=HALF_KNOWN) * np.nan_to_num(where, nan=HALF_KNOWN)

            better = ~(np.isnan(when) & np.isnan(where)) & ~(fit <= best)
            best[better], which[better] = fit[better], nearest[better]
        return best, which

    def _nearest_in_time(self, numbers: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """For each item, the fit and the number of the best of these sightings."""
        days, day_of = self.facts.calendar
        spans = (
            Dates(self.sightings[number].conditions.start, self.sightings[number].conditions.end) for number in numbers
        )
        fits = np.array([span.fit_of(days) if span.start or span.end else days * np.nan for span in spans])

        nearest = np.nan_to_num(fits, nan=HALF_KNOWN).argmax(axis=0)
        return fits[nearest, np.arange(len(days))][day_of], np.array(numbers)[nearest][day_of]


@dataclass(frozen=True)
class LikeWeather:
    """How like the weather at an item is to the usual values, each column in its own standard deviations."""

    usual: dict[str, float]
    deviations: dict[str, float]
    source = Source.WEATHER

    def fit(self, facts: Facts) -> np.ndarray:
        return nearness(self._gap({name: facts.column(name).numbers for name in self.usual}) ** 2, 1)

    def say(self, facts: Facts, item: int) -> str:
        values = {name: facts.column(name).numbers[item] for name in self.usual}
        figures = [f"{name} {value:.4g}" for name, value in values.items() if not np.isnan(value)]
        told = listed(figures[:FIGURES_TOLD])
        if self._gap(values) <= SIMILAR_WITHIN:
            return _("similar weather (%(figures)s)", figures=told)
        return _("different weather (%(figures)s)", figures=told)

    def _gap(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        gaps = np.array([np.abs(values[name] - usual) / self.deviations[name] for name, usual in self.usual.items()])
        known = (~np.isnan(gaps)).sum(axis=0)
        return np.nansum(gaps, axis=0) / np.where(known, known, np.nan)


def weather_at(clues: Sequence[Clue], facts: Facts) -> LikeWeather | None:
    """The weather on the clues' days, in their places or else at the items that have their attributes."""
    dates = next((clue for clue in clues if isinstance(clue, Dates)), None)
    if not (dates and dates.start and dates.end and facts.observed):
        return None

    days = np.unique(np.linspace(dates.start.toordinal(), dates.end.toordinal(), MOST_DAYS_SAMPLED).round())
    areas = [area for clue in clues if isinstance(clue, Place) for _, area in clue.areas]
    places = [Record(geometry=area.representative_point()) for area in areas] or _fitting_places(clues, facts)
    then = facts.elsewhere(days, places)

    columns = {name: then.column(name).numbers for name in facts.observed}
    usual = {name: float(np.nanmean(numbers)) for name, numbers in columns.items() if not np.isnan(numbers).all()}
    return LikeWeather(usual, {name: deviation(facts.column(name).numbers) for name in usual}) if usual else None


def _fitting_places(clues: Sequence[Clue], facts: Facts) -> list[Record]:
    met = sum((clue.keeps(facts) for clue in clues if isinstance(clue, OneOf)), np.zeros(len(facts)))
    items = np.flatnonzero(met == met.max(initial=0))
    return facts.places_of(items[:: len(items) // MOST_DAYS_SAMPLED + 1])


def _when(sighting: Sighting, day: np.ndarray) -> str:
    dates = Dates(sighting.conditions.start, sighting.conditions.end)
    if not (dates.start or dates.end) or np.isnan(day):
        return _("by the report %(report)s", report=sighting.report)
    if off := int(dates.days_off(day)):
        return _("%(days)s from the report %(report)s", days=in_days(off), report=sighting.report)
    return _("at the time of the report %(report)s", report=sighting.report)


def _where(sighting: Sighting, facts: Facts) -> tuple[Place | OneOf, ...]:
    """Its zones. Where zones are only a column of a table of files, they are read as attributes."""
    said = sighting.conditions
    where = Conditions(zones=said.zones) if said.zones or facts.zones else Conditions(attributes=said.attributes)
    return tuple(clue for clue in clues_of(where, facts) if isinstance(clue, Place | OneOf))
