"""The three stages: filter and shortlist in the index, score the look, and fuse it with the metadata."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from retrieval.change.seeking import SHORTLIST, by_likeness
from retrieval.scales import WHOLE
from retrieval.scoring import Blend, Scores, fused, joint_probe, look_scores, spread_of, standing, with_labels
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import items_at, vacant_rows
from workbench.scales.lookup import Scales, scales_of
from workbench.search.circumstances import Circumstances
from workbench.search.indexes import index_of, pair_index_of
from workbench.search.keys import Pull, labels_near
from workbench.search.probes import seeker_of
from workbench.search.sought import Sought
from workbench.search.trained import RERANKED, Trained, trained_for

SPARE_CANDIDATES = 125  # in each band, where the metadata ranks a little otherwise than the look
NO_LABEL = Pull(row=-1, match=False, strength=0.0)


@dataclass(frozen=True)
class Ranked:
    """Candidates, with what is known of each in the same order."""

    items: list[int]
    scores: Scores
    standings: np.ndarray
    boxes: np.ndarray
    pulls: list[Pull]


class Finder:
    """One probe against a project's vectors, at every scale that it has. Search and the queue both go through it."""

    def __init__(
        self, vector_set: VectorSet, probe: np.ndarray, circumstances: Circumstances | None, text: str = ""
    ) -> None:
        """`text` is given where the probe is of those words alone. A trained model reads it."""
        self.vector_set, self.probe, self.circumstances = vector_set, probe, circumstances
        self.index = index_of(vector_set)
        self._of_pairs, self.text = vector_set.project.of_pairs, text
        self.size, self.sample = len(self.index), self.index.sample()
        self._scales: Scales | None = scales_of(vector_set)
        self._trained = trained_for(vector_set, text)
        self._judge: Finder | Trained = self._trained or self

    def groups(self) -> np.ndarray:
        """For each row, -1 if it may not be shown. Within one group, the look alone all but decides."""
        groups = self.circumstances.bands(self.size) if self.circumstances else np.zeros(self.size, np.int32)
        groups = np.minimum(groups, 0, dtype=np.int32) if self._blend else groups.astype(np.int32, copy=False)
        vacant = vacant_rows(self.vector_set)
        groups[vacant[vacant < self.size]] = -1
        return groups

    def shortlist(self, groups: np.ndarray, count: int) -> np.ndarray:
        """The best `count` rows of each group."""
        rows, count = [np.empty(0, dtype=np.int64)], max(count, SHORTLIST) if self._of_pairs else count
        judge = self._judge
        for group in np.flatnonzero(np.bincount(groups + 1)[1:]):
            among = groups == group
            rows.append(judge.index.nearest(judge.probe, count, among=among, **self._blend))
            if judge.size < self.size:
                rows.append(self.index.nearest(self.probe, count, among=among & (np.arange(len(among)) >= judge.size)))
            if self._scales:
                rows.append(self._scales.nearest(self.probe, count, among=among))
        return np.unique(np.concatenate(rows))

    @cached_property
    def _blend(self) -> dict[str, Any]:
        """For an index that ranks by look and metadata at once. Other scales are scored apart, and need the bands."""
        found, probe, sample = self.circumstances, self._judge.probe, self._judge.sample
        if not (self.index.can_fuse and found and found.shares) or self._scales or self._judge.size < self.size:
            return {}

        sources = np.array([found.evidence.sources[name][found.allowed] for name in found.shares], dtype=np.float32)
        usual, shares = float((sample @ probe).mean()), np.array([*found.shares.values()], dtype=np.float32)
        return {"blend": Blend(usual, spread_of(probe, sample), shares, sources, found.known.rows[found.allowed])}

    def offered(self, rows: dict[int, int]) -> dict[int, int]:
        """Of items with their rows, those that the filters keep. An ingest may have added some since the index."""
        indexed = {item: row for item, row in rows.items() if row < self.size}
        return self.circumstances.among(indexed) if self.circumstances else indexed

    def standings(
        self, rows: np.ndarray, vectors: np.ndarray, *, rerank: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """At the best scale of each row, with the box of that scale."""
        whole = standing(vectors, self.probe, self.sample)
        if self._of_pairs and self.text:
            sides = pair_index_of(self.vector_set).sides(rows)
            whole = seeker_of(self.vector_set).reranked(self.text, whole, vectors, sides)
        elif self._of_pairs:
            whole = by_likeness(whole, vectors, self.sample)
        elif self._trained:
            whole = self._trained.standings(rows, whole)
            whole = self._trained.reranked(rows, whole) if rerank else whole
        return self._scales.best(rows, self.probe, whole) if self._scales else (whole, np.tile(WHOLE, (len(rows), 1)))

    def usual_standings(self) -> np.ndarray:
        """Those of the archive's sample, in order."""
        return np.sort(standing(self._judge.sample, self._judge.probe, self._judge.sample))

    def metadata(self, items: list[int]) -> tuple[Mapping[str, np.ndarray], Mapping[str, float]]:
        """Each source's scores, and its share of the whole."""
        return (self.circumstances.sources_of(items), self.circumstances.shares) if self.circumstances else ({}, {})


def finder_for(
    vector_set: VectorSet, sought: Sought, probes: Mapping[str, np.ndarray], circumstances: Circumstances | None
) -> Finder:
    return Finder(vector_set, probe_for(vector_set, probes), circumstances, sought.look * (list(probes) == ["text"]))


def probe_for(vector_set: VectorSet, probes: Mapping[str, np.ndarray]) -> np.ndarray:
    if not probes:  # Browsing by filters or context alone.
        return np.zeros(index_of(vector_set).sample().shape[1], dtype=np.float32)
    return joint_probe(probes, index_of(vector_set).sample())


def rank(
    finder: Finder, sought: Sought, probes: Mapping[str, np.ndarray], count: int, *, rerank: bool = False
) -> Ranked:
    """At least the best `count` items, in no order."""
    pulls = labels_near(finder.vector_set, sought, finder.probe, finder.sample)
    spare = SPARE_CANDIDATES if finder.circumstances and finder.circumstances.shares else 0
    shortlist = finder.shortlist(
        _split_by_labels(finder.groups(), pulls.values()), max(count, RERANKED * rerank) + spare
    )
    return ranked_among(finder, shortlist, probes, pulls, rerank=rerank)


def ranked_among(
    finder: Finder,
    among: np.ndarray,
    probes: Mapping[str, np.ndarray],
    pulls: Mapping[int, Pull],
    *,
    rerank: bool = False,
) -> Ranked:
    """The items that have these rows."""
    row_of = finder.offered(items_at(finder.vector_set, among))
    items = sorted(row_of)
    rows = np.array([row_of[item] for item in items], dtype=np.int64)
    vectors = finder.index.vectors(rows)

    standings, boxes = finder.standings(rows, vectors, rerank=rerank)
    scores = fused(look_scores(standings, vectors, probes, finder.sample), *finder.metadata(items))
    moved = [pulls.get(item, NO_LABEL) for item in items]
    scores = with_labels(scores, np.array([pull.strength for pull in moved]), np.array([pull.match for pull in moved]))
    return Ranked(items, scores, standings, boxes, moved)


def _split_by_labels(groups: np.ndarray, pulls: Iterable[Pull]) -> np.ndarray:
    """Rows that labels move alike are groups of their own."""
    alike = defaultdict(list)
    for pull in pulls:
        if pull.strength and pull.row < len(groups) and groups[pull.row] >= 0:
            alike[pull.match, pull.strength].append(pull.row)

    if not alike:
        return groups

    split, step = groups.copy(), groups.max(initial=0) + 1
    for number, rows in enumerate(alike.values(), start=1):
        split[rows] = groups[rows] + number * step
    return split
