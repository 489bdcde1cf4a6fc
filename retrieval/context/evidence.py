"""Scores every item against a query's context, a source at a time, on the scale of the cross-modal score.

As with the look, a fit is measured in standard deviations above the archive's mean, and squashed. An item of which the
thing is not known is taken to be at that mean, so a missing source neither helps nor harms it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from retrieval.context.clues import Clue, Source, clues_of
from retrieval.context.conditions import Conditions
from retrieval.context.facts import Facts
from retrieval.context.records import Sighting
from retrieval.context.witnesses import NearReports, weather_at
from retrieval.scoring import squash

NEUTRAL = 0.5
LEAST_SPREAD = 0.1  # where all items are far off, the least far must not pass for near


@dataclass(frozen=True)
class Evidence:
    facts: Facts
    sources: Mapping[str, np.ndarray]  # only those that say something of some item
    chosen: np.ndarray  # for each item, the context that it fits best
    clues: Sequence[Sequence[tuple[Clue, np.ndarray]]]  # of each context, with packed bits for the items they know

    def why(self, item: int) -> list[str]:
        clues = self.clues[self.chosen[item]]
        return [clue.say(self.facts, item) for clue, known in clues if known[item // 8] >> item % 8 & 1]


def weigh(facts: Facts, context: Sequence[Conditions], sightings: Sequence[Sighting] = ()) -> Evidence:
    reports = [NearReports(sightings, facts)] if sightings else []
    sources: dict[str, np.ndarray] = {}
    best, chosen, all_clues = np.full(len(facts), -np.inf), np.zeros(len(facts), dtype=np.int32), []

    for number, conditions in enumerate(context or [Conditions()]):
        fits = [(clue, clue.fit(facts)) for clue in (*_clues(conditions, facts), *reports)]
        all_clues.append([(clue, np.packbits(~np.isnan(fit), bitorder="little")) for clue, fit in fits])

        scores = _by_source(fits)
        total = sum(scores.values(), np.zeros(len(facts)))
        better = total > best
        best[better], chosen[better] = total[better], number
        for source in {*sources, *scores}:
            sources[source] = np.where(better, scores.get(source, 0), sources.get(source, 0))

    return Evidence(facts, _calibrated(sources), chosen, all_clues)


def _clues(conditions: Conditions, facts: Facts) -> list[Clue]:
    clues: list[Clue] = list(clues_of(conditions, facts))
    is_said = any(clue.source == Source.WEATHER for clue in clues)
    return [*clues, weather] if not is_said and (weather := weather_at(clues, facts)) else clues


def _by_source(fits: Sequence[tuple[Clue, np.ndarray]]) -> dict[str, np.ndarray]:
    grouped = defaultdict(list)
    for clue, fit in fits:
        if not np.isnan(fit).all():
            grouped[clue.source].append(_deviations(fit))
    return {source: np.mean(scores, axis=0) for source, scores in grouped.items()}


def _deviations(fit: np.ndarray) -> np.ndarray:
    return np.nan_to_num((fit - np.nanmean(fit)) / max(float(np.nanstd(fit)), LEAST_SPREAD))


def _calibrated(sources: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The mean of several sources varies less than one does. Unless that is undone, more evidence would count less."""
    if not sources:
        return {}

    spread = max(float(np.mean(list(sources.values()), axis=0).std()), len(sources) ** -0.5)
    return {str(name): squash(sources[name] / spread).astype(np.float32) for name in Source if name in sources}
