"""Shortlists by the index, scores the shortlist, and lets labels move it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from retrieval.index import Index
from retrieval.scoring import Scores, joint_probe, score, with_labels
from workbench.catalog.models import Item, VectorSet, image_url
from workbench.catalog.vector_sets import items_at, vacant_rows
from workbench.search.indexes import index_of
from workbench.search.keys import Pull, labels_near

SPARE_CANDIDATES = 100  # a text and an example together rank a little otherwise than their joint probe
NO_LABEL = Pull(row=-1, match=False, strength=0.0)


def rank(vector_set: VectorSet, probes: Mapping[str, np.ndarray], top: int) -> list[dict[str, Any]]:
    index = index_of(vector_set)
    if not len(index):
        return []

    sample = index.sample()
    probe = joint_probe(probes, sample)
    pulls = labels_near(vector_set, probe, sample)

    rows = items_at(
        vector_set, _shortlist(index, probe, pulls.values(), vacant_rows(vector_set), top + SPARE_CANDIDATES)
    )
    items = sorted(rows)
    scores = score(index.vectors(np.array([rows[item] for item in items])), probes, sample)
    moved = [pulls.get(item, NO_LABEL) for item in items]
    scores = with_labels(scores, np.array([pull.strength for pull in moved]), np.array([pull.match for pull in moved]))
    return _best(items, scores, top)


def _shortlist(index: Index, probe: np.ndarray, pulls: Iterable[Pull], vacant: np.ndarray, count: int) -> np.ndarray:
    """The best rows among the unlabelled, and among each group that labels move alike."""
    groups = defaultdict(list)
    for pull in pulls:
        groups[pull.match, pull.strength].append(pull.row)

    masks = [np.isin(np.arange(len(index)), rows) for rows in groups.values()]
    unlabelled = ~np.any([*masks, np.isin(np.arange(len(index)), vacant)], axis=0) if masks or len(vacant) else None
    return np.concatenate([index.nearest(probe, count, among=mask) for mask in (unlabelled, *masks)])


def _best(items: list[int], scores: Scores, top: int) -> list[dict[str, Any]]:
    total = scores.total
    order = {items[position]: position for position in np.argsort(-total, kind="stable")[:top]}
    found = Item.objects.filter(id__in=order).values_list("id", "name", "chip__scene__sha256", "chip_id")

    results = {
        item: {
            "item": item,
            "name": name,
            "score": round(float(total[order[item]]), 5),
            # Adding zero turns -0.0 into 0.0.
            "parts": {part: round(float(values[order[item]]), 5) + 0.0 for part, values in scores.parts.items()},
            "image": image_url(item, sha256, chip),
        }
        for item, name, sha256, chip in found
    }
    return [results[item] for item in order]
