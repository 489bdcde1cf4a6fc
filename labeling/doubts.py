"""Finds labels that deserve an expert although their own votes agree.

Two things speak against a label: a near-identical image that has the opposite one, and the other labels as a whole.
A ruling costs five votes, so the rules would rather miss a wrong label than doubt a right one. docs/review.md has the
measurements behind the constants.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labeling.consensus import Cause
from labeling.features import pool_features
from labeling.learner import Learner, Pool

TWIN, SAME_IMAGE = 0.92, 0.99  # cosines, once the archive's mean is taken away
SUSPECT_GAP = 0.7
STRONG_GAP, STRONG_DISSENT = 0.8, 0.7
OVERWHELMING_GAP, OVERWHELMING_DISSENT = 1.0, 0.9
BACKING_ON_CREDIT = 0.5  # so that one or two neighbours are not enough
UPHELD_BEFORE_DISTRUST = 5


class Suspicion(NamedTuple):
    """What the other labels say against one."""

    subject: int
    match: bool
    gap: float  # how far the learner's belief is from the label: 0 agrees, and 1 is the opposite
    dissent: float  # the share of the labels near it that are opposite

    @property
    def is_overwhelming(self) -> bool:
        return self.gap > OVERWHELMING_GAP and self.dissent > OVERWHELMING_DISSENT


class Twins(NamedTuple):
    """Near-identical images with opposite labels. The learner thinks less of the first one's."""

    first: int
    second: int
    likeness: float


@dataclass(frozen=True)
class Standing:
    """A label, and what it rests on."""

    match: bool
    votes: int = 1  # that agree with it
    is_ruled: bool = False
    is_waiting: bool = False  # for a vote that a teammate can give


class Examination:
    """What a learner makes of each of some labels, from the others alone.

    `labels` has 1, 0, or NaN for an item without one. `sample` is drawn from the whole archive. The query's own
    learner would not do: of many answers it keeps the most surprising, and so the wrong ones.
    """

    def __init__(self, vectors: np.ndarray, labels: np.ndarray, is_ruled: np.ndarray, sample: np.ndarray) -> None:
        features = pool_features(np.concatenate([vectors, sample]), sample)
        self.labels, self._count = labels, len(labels)
        self._learner = Learner(Pool(features, np.zeros(len(features), np.float32), np.empty((0, 2), np.int64)))
        self._learner.learn({int(position): labels[position] for position in np.flatnonzero(~np.isnan(labels))})

        # Wrong labels hide each other, so the suspects are left out and every label is judged again.
        self.beliefs = self._learner.out_of_fold()[: self._count]
        self._learner.learn(dict.fromkeys(np.flatnonzero((self.gaps > SUSPECT_GAP) & ~is_ruled).tolist()))
        self.beliefs = self._learner.out_of_fold()[: self._count]

    @property
    def gaps(self) -> np.ndarray:
        return np.where(self.labels == 1, 1 - self.beliefs, self.beliefs - self.labels)

    def suspicions(self) -> list[Suspicion]:
        """Far from all labels the belief is zero, which is no reason to doubt a match: near ones must dissent too."""
        gaps = self.gaps
        suspects = np.flatnonzero(gaps > STRONG_GAP)
        near = self._nearness(suspects)[:, : self._count] * ~np.isnan(self.labels)
        opposed = near * (self.labels != self.labels[suspects, None])
        dissents = opposed.sum(axis=1) / (near.sum(axis=1) + BACKING_ON_CREDIT)

        return [
            Suspicion(int(position), bool(self.labels[position]), float(gaps[position]), float(dissent))
            for position, dissent in zip(suspects, dissents, strict=True)
            if dissent > STRONG_DISSENT
        ]

    def reach(self, positions: np.ndarray) -> np.ndarray:
        """How much of the archive each of these would speak for: what is near it, over the labels that are near it."""
        near = self._nearness(positions)
        labelled = near[:, : self._count] @ ~np.isnan(self.labels)
        return near[:, self._count :].sum(axis=1) / (1 + labelled)

    def _nearness(self, positions: np.ndarray) -> np.ndarray:
        near = np.square(self._learner.kernel(positions, slice(None)))
        near[np.arange(len(positions)), positions] = 0
        return near


def centred(vectors: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Unit rows whose products are likenesses. Raw cosines are all high, and how high depends on the archive."""
    rows = vectors - sample.sum(axis=0) / (len(sample) + 1)  # short of the mean, in case all images are the same
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


def find_twins(rows: np.ndarray, labels: np.ndarray, gaps: np.ndarray, *, count: int | None = None) -> list[Twins]:
    """Pairs each of the first `count` labels with the nearest opposite one, if it is a twin. `rows` are `centred`."""
    found = set()
    for match in (0, 1):
        these, those = np.flatnonzero(labels[:count] == match), np.flatnonzero(labels == 1 - match)
        if not len(those):
            continue

        likeness = rows[these] @ rows[those].T
        for one, other, best in zip(these, those[likeness.argmax(axis=1)], likeness.max(axis=1), strict=True):
            if best >= TWIN:
                first, second = sorted((int(one), int(other)), key=lambda position: (-gaps[position], position))
                found.add(Twins(first, second, round(float(rows[first] @ rows[second]), 4)))
    return sorted(found)


def trusts_learner(*, upheld: int, overturned: int) -> bool:
    """Experts' rulings on its earlier doubts show whether the learner can see what the query is about."""
    return upheld < UPHELD_BEFORE_DISTRUST + 2 * overturned


def doubts(
    labels: Mapping[int, Standing], twins: Iterable[Twins], suspicions: Iterable[Suspicion], *, is_trusted: bool = True
) -> dict[int, Cause]:
    """The labels to put before an expert. Findings that the labels have outlived are passed over."""
    causes, vouched_for = {}, set()
    for pair in twins:
        if (weaker := _weaker_twin(labels, pair)) is not None:
            causes[weaker] = Cause.TWIN
            vouched_for.add(pair.second if weaker == pair.first else pair.first)

    for suspicion in suspicions:
        label = labels.get(suspicion.subject)
        if not label or label.match != suspicion.match or label.is_ruled or label.is_waiting:
            continue
        if suspicion.subject not in vouched_for and (suspicion.is_overwhelming or (is_trusted and label.votes < 2)):
            causes.setdefault(suspicion.subject, Cause.LEARNER)
    return causes


def _weaker_twin(labels: Mapping[int, Standing], pair: Twins) -> int | None:
    """One ruling often settles both. If it upholds this one, the other is the weaker next time."""
    both = {subject: labels[subject] for subject in (pair.first, pair.second) if subject in labels}
    if len({label.match for label in both.values()}) < 2:
        return None

    weaker = min(both, key=lambda subject: (both[subject].is_ruled, both[subject].votes))
    is_premature = both[weaker].votes > 1 or any(label.is_waiting for label in both.values())
    return None if both[weaker].is_ruled or (is_premature and pair.likeness < SAME_IMAGE) else weaker
