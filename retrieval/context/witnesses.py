"""Evidence that nobody has to ask for: reports nearby, and weather like that of the time and place that is sought."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from retrieval.context.clues import Clue, Dates, Place, Source, clues_of, deviation, in_days, nearness
from retrieval.context.facts import Facts
from retrieval.context.records import Sighting

HALF_KNOWN = 0.5  # the nearness in place, or in time, where the report or the item does not give it
MOST_DAYS_SAMPLED = 31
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
        when, where = "by", ""
        for clue in clues_of(sighting.conditions, facts):
            if isinstance(clue, Dates) and not np.isnan(facts.days[item]):
                off = int(clue.days_off(facts.days[item]))
                when = f"{in_days(off)} from" if off else "at the time of"
            elif isinstance(clue, Place) and clue.areas and facts.ground.is_placed[item]:
                where = f", {clue.say(facts, item)}"
        return f"{when} the report {sighting.report}{where}"

    @cached_property
    def _nearest(self) -> tuple[np.ndarray, np.ndarray]:
        best, which = np.full(len(self.facts), np.nan, dtype=np.float32), np.zeros(len(self.facts), dtype=np.int32)
        distinct = {(one.conditions.start, one.conditions.end, one.conditions.zones): one for one in self.sightings}
        for sighting in distinct.values():
            fit = self._fit_of(sighting)
            which[fit > np.nan_to_num(best, nan=-1)] = self.sightings.index(sighting)
            best = np.fmax(best, fit)
        return best, which

    def _fit_of(self, sighting: Sighting) -> np.ndarray:
        fits = {source: np.full(len(self.facts), np.nan, dtype=np.float32) for source in (Source.DATE, Source.PLACE)}
        for clue in clues_of(sighting.conditions, self.facts):
            if clue.source in fits:
                fits[clue.source] = clue.fit(self.facts)

        when, where = fits.values()
        both = np.nan_to_num(when, nan=HALF_KNOWN) * np.nan_to_num(where, nan=HALF_KNOWN)
        return np.where(np.isnan(when) & np.isnan(where), np.nan, both)


@dataclass(frozen=True)
class LikeWeather:
    """How like the weather at an item is to `usual`, each column in its own standard deviations."""

    usual: dict[str, float]
    facts: Facts
    source = Source.WEATHER

    def fit(self, facts: Facts) -> np.ndarray:
        return nearness(self._gap**2, 1)

    def say(self, facts: Facts, item: int) -> str:
        columns = {name: facts.column(name) for name in self.usual}
        known = [(name, cells[codes[item]]) for name, (cells, codes) in columns.items() if codes[item] >= 0]
        figures = ", ".join(f"{name} {cell:.4g}" for name, cell in known[:3] if not isinstance(cell, str))
        return f"{'similar' if self._gap[item] <= SIMILAR_WITHIN else 'different'} weather ({figures})"

    @cached_property
    def _gap(self) -> np.ndarray:
        columns = {name: self.facts.column(name).numbers() for name in self.usual}
        gaps = [np.abs(numbers - self.usual[name]) / deviation(numbers) for name, numbers in columns.items()]
        return np.ma.masked_invalid(gaps).mean(axis=0).filled(np.nan).astype(np.float32)


def weather_at(clues: Sequence[Clue], facts: Facts) -> LikeWeather | None:
    """The weather on the clues' days, in their places or else all over the archive."""
    dates = next((clue for clue in clues if isinstance(clue, Dates)), None)
    if not (dates and dates.start and dates.end and facts.observed):
        return None

    days = np.unique(np.linspace(dates.start.toordinal(), dates.end.toordinal(), MOST_DAYS_SAMPLED).round())
    points = [area.representative_point() for clue in clues if isinstance(clue, Place) for _, area in clue.areas]
    shapes = np.array(points or facts.ground.shapes[:: len(facts) // MOST_DAYS_SAMPLED + 1], dtype=object)
    then = facts.elsewhere(np.repeat(days, len(shapes)).astype(np.float32), np.tile(shapes, len(days)))

    columns = {name: then.column(name).numbers() for name in facts.observed}
    usual = {name: float(np.nanmean(numbers)) for name, numbers in columns.items() if not np.isnan(numbers).all()}
    return LikeWeather(usual, facts) if usual else None
