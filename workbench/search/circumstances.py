"""Applies a search's filters and context to a project's items."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from retrieval.context.clues import kept_by
from retrieval.context.conditions import Conditions
from retrieval.context.evidence import NEUTRAL, Evidence, weigh
from retrieval.context.records import Sighting
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.errors import Refusal
from workbench.pairs.choosing import apart_from_pairs
from workbench.reports.lookup import sightings
from workbench.search.captions import items_with
from workbench.search.facts import Known, known_of
from workbench.search.models import Weighting
from workbench.search.sought import Sought
from workbench.thesaurus.lookup import favoured_by, same_terms

BANDS = 8


@dataclass(frozen=True)
class Circumstances:
    known: Known
    allowed: np.ndarray  # a mask over the known items
    evidence: Evidence
    shares: dict[str, float]

    def among(self, rows: dict[int, int]) -> dict[int, int]:
        """Of items with their rows, those that the filters keep. Identical files share a row, and not their dates."""
        is_kept = np.append(self.allowed, False)[self.known.positions(rows)]
        return {item: row for (item, row), keep in zip(rows.items(), is_kept, strict=True) if keep}

    def sources_of(self, items: Collection[int]) -> dict[str, np.ndarray]:
        positions = self.known.positions(items)
        return {name: np.where(positions < 0, NEUTRAL, one[positions]) for name, one in self.evidence.sources.items()}

    def why(self, item: int) -> list[str]:
        return self.evidence.why(int(self.known.positions([item])[0]))

    def bands(self, size: int) -> np.ndarray:
        """For each of an index's rows, -1 if it is filtered out, and else how well its metadata scores, from 0.

        The nearest rows of each band hold the best of the fused score, which the nearest of all may not.
        """
        return np.pad(self._bands[:size], (0, max(0, size - len(self._bands))), constant_values=-1)

    @cached_property
    def _bands(self) -> np.ndarray:
        scores = [share * self.evidence.sources[name][self.allowed] for name, share in self.shares.items()]
        total = np.sum([np.zeros(self.allowed.sum()), *scores], axis=0)
        edges = np.linspace(total.min(initial=1), total.max(initial=0), BANDS + 1)[1:-1]

        bands = np.full(self.known.rows.max(initial=-1) + 1, -1, dtype=np.int8)
        np.maximum.at(bands, self.known.rows[self.allowed], np.searchsorted(edges, total).astype(np.int8))
        return bands


def circumstances_of(vector_set: VectorSet, sought: Sought) -> Circumstances | None:
    """None where only the look counts, which then costs nothing more."""
    project_id = vector_set.project_id
    seen = sightings(project_id, sought.look) if sought.look else []
    context = _with_favoured(sought.context, favoured_by(project_id, sought.look) if sought.look else Conditions())
    filters, chosen = apart_from_pairs(vector_set, sought.filters)
    if not (filters or context or seen) and chosen is None:
        return None

    asked = [_with_synonyms(project_id, conditions).as_json() for conditions in (replace(filters, words=""), *context)]
    reports = [(one.report, one.sentence, one.conditions.as_json()) for one in seen]
    weights = Weighting.of(project_id)
    found = _worked_out(known_of(vector_set), json.dumps([asked, reports, weights.metadata, weights.sources]))
    if filters.words:
        said = items_with(vector_set.project, filters.words)
        found = replace(found, allowed=found.allowed & np.isin(found.known.items, said))
    return found if chosen is None else replace(found, allowed=found.allowed & np.isin(found.known.rows, chosen))


def check_filters(vector_set: VectorSet, filters: Conditions) -> None:
    """A misspelt name would silently keep nothing."""
    if cause := next(unknown_names(vector_set, [filters]), None):
        raise Refusal(cause)


def unknown_names(vector_set: VectorSet, all_conditions: Sequence[Conditions]) -> Iterator[str]:
    for conditions in filter(lambda one: one.zones or one.attributes or one.ranges, all_conditions):
        facts = known_of(vector_set).facts
        for name in conditions.zones:
            if not facts.has_zone(name):
                yield _("There is no zone named %(name)s.", name=name)
        for column in (*conditions.attributes, *conditions.ranges):
            if not (facts.column(column).codes >= 0).any():
                yield _("No image has a value for %(column)s.", column=column)


@lru_cache(maxsize=8)
def _worked_out(known: Known, asked: str) -> Circumstances:
    (filters, *context), reports, metadata, sources = json.loads(asked)
    seen = [Sighting(report, sentence, Conditions.from_json(fields)) for report, sentence, fields in reports]
    evidence = weigh(known.facts, [Conditions.from_json(fields) for fields in context], seen)

    shares = Weighting(metadata=metadata, sources=sources).weights.shares(evidence.sources)
    return Circumstances(known, known.usable & kept_by(Conditions.from_json(filters), known.facts), evidence, shares)


def _with_favoured(context: Sequence[Conditions], favoured: Conditions) -> list[Conditions]:
    """What the thesaurus says goes with the thing, wherever the context does not say otherwise."""
    widened = (
        replace(one, attributes={**favoured.attributes, **one.attributes}, ranges={**favoured.ranges, **one.ranges})
        for one in context or [Conditions()]
    )
    return list(filter(None, widened))


def _with_synonyms(project_id: int, conditions: Conditions) -> Conditions:
    attributes = {
        column: (*values, *sorted(set().union(*(same_terms(project_id, value) for value in values))))
        for column, values in conditions.attributes.items()
    }
    return replace(conditions, attributes=attributes)
