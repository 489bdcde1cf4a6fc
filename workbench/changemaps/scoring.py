"""Scores every pair that has a place, against a search or a query."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np
from django.conf import settings

from retrieval.wording import _
from workbench.annotation.models import Label, Query
from workbench.catalog.models import Pair, VectorSet
from workbench.catalog.vector_sets import ROWS_IN_A_QUERY, vector_set_of
from workbench.errors import Refusal
from workbench.projects.models import Project
from workbench.search.circumstances import check_filters, circumstances_of
from workbench.search.facts import known_of
from workbench.search.keys import labels_near
from workbench.search.probes import probes_of
from workbench.search.ranking import finder_for, ranked_among
from workbench.search.serializers import asks_something
from workbench.search.sought import understand
from workbench.teaching.lookup import archive_chances

# What the slider starts at. A search's 0.5 is the archive's mean, and its 0.6 a little under one deviation above.
SEARCH_THRESHOLD, QUERY_THRESHOLD = 0.6, 0.5


@dataclass(frozen=True)
class Scored:
    """The best first."""

    items: np.ndarray
    scores: np.ndarray  # from 0 to 1
    shapes: np.ndarray
    labels: dict[int, bool | None]

    def properties(self, count: int) -> Iterator[dict[str, Any]]:
        """Of the first so many."""
        rows = zip(self.items[:count].tolist(), self.scores[:count].tolist(), strict=True)
        for some in batched(rows, ROWS_IN_A_QUERY, strict=False):
            pairs = Pair.objects.filter(item_id__in=[item for item, _score in some])
            facts = {
                item: rest for item, *rest in pairs.values_list("item_id", "item__name", "before_date", "after_date")
            }
            for item, score in some:
                name, before, after = facts[item]
                dates = {"before": before or None, "after": after or None}
                yield {"item": item, "name": name, "score": score, "label": self.labels.get(item), **dates}


def scored(project: Project, *, query: int | None = None, **asked: Any) -> Scored:
    """`asked` is what a search takes, and a query has its own."""
    if query and asks_something(asked):
        raise Refusal(_("Give a query or a search, and not both. A query has its own filters."))
    if not project.of_pairs:
        raise Refusal(_("A change map needs a project of pairs."), status=409)

    vector_set = vector_set_of(project)
    if not (vector_set.size and known_of(vector_set).facts.ground.is_placed.any()):
        raise Refusal(_("No pair has a place. Use georeferenced scenes, or give places in a table."), status=409)

    items, scores, labels = _by_query(project, query) if query else _by_search(vector_set, asked)
    known = known_of(vector_set)
    positions = known.positions(items)
    placed = np.flatnonzero((positions >= 0) & known.facts.ground.is_placed[positions])
    if not len(placed):
        raise Refusal(_("No pair with a place meets all the filters."), status=409)

    order = placed[np.argsort(-scores[placed], kind="stable")]
    return Scored(
        np.array(items)[order],
        scores[order].astype(float).round(4),
        known.facts.ground.shapes[positions[order]],
        labels,
    )


def _by_query(project: Project, query_id: int) -> tuple[list[int], np.ndarray, dict[int, bool | None]]:
    """By its learner, and by its labels where it has them."""
    query = Query.objects.filter(project=project, id=query_id).first()
    if query is None:
        raise Refusal(_("Query %(id)s is not in this project.", id=query_id), status=404)

    (items, chances), labels = (
        archive_chances(query),
        dict(Label.objects.filter(query=query).values_list("item_id", "match")),
    )
    scores = [labels.get(item, chance) for item, chance in zip(items.tolist(), chances.tolist(), strict=True)]
    return items.tolist(), np.array(scores, dtype=float), labels


def _by_search(vector_set: VectorSet, asked: dict[str, Any]) -> tuple[list[int], np.ndarray, dict[int, bool | None]]:
    sought = understand(vector_set, **asked)
    if not (probes := probes_of(vector_set, sought)):
        raise Refusal(_("Give the text or the examples of the search."))

    check_filters(vector_set, sought.filters)
    finder = finder_for(vector_set, sought, probes, circumstances_of(vector_set, sought))
    pulls, groups = labels_near(vector_set, sought, finder.probe, finder.sample), finder.groups()

    # The likeliest are ranked together, so that the map and the search agree on them.
    likeliest = finder.index.nearest(finder.probe, settings.POOL_SIZE, among=groups >= 0)
    rest = np.setdiff1d(np.flatnonzero(groups >= 0), likeliest)
    parts = [likeliest, *np.split(rest, range(settings.POOL_SIZE, len(rest), settings.POOL_SIZE))]

    items, scores = [], []
    for ranked in (ranked_among(finder, rows, probes, pulls) for rows in parts):
        items += ranked.items
        scores.append(ranked.scores.total)
    return items, np.concatenate(scores), {item: pull.label for item, pull in pulls.items()}
