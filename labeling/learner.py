"""Learns what a query seeks from its answers, by Gaussian-process regression over a pool.

    belief(x) = m(x) + k(x, X) (k(X, X) + NOISE I)^-1 (y - m(X)),    k(a, b) = exp(SHARPNESS (cos(a, b) - 1))

The prior mean m is the search score, fading as answers come in: a classifier on a few votes alone does worse than
the text (Moll et al. 2023, SeeSaw). Two further terms order what the answers do not reach: likeness to the matches
as a whole, and other queries' labels. docs/methods.md has the measurements behind the constants.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import linalg

SHARPNESS = 3.0
NOISE = 0.2
PRIOR_WEIGHT = 0.1
PRIOR_HALVES_AFTER = 12
TYPICAL_WEIGHT = 0.08
LASTING_SEARCH_WEIGHT = 0.03
OTHER_QUERY_WEIGHT = 0.4
MATCHES_ON_CREDIT, DISTRUST = 2, 3
MAX_TEACHERS = 1000
DOUBT_WEIGHT = 10


@dataclass(frozen=True)
class Pool:
    """The candidates of one query. Everything else names an item by its position here."""

    features: np.ndarray
    prior: np.ndarray  # the search score, in standard deviations above the archive's mean
    matched_elsewhere: np.ndarray  # rows of (position, another query of which that item is a match)
    metadata: np.ndarray | float = 0.0  # what date, place and the like add to the prior


class Learner:
    """Keeps the kernel rows of the most telling answers, its teachers. A new answer costs one row."""

    def __init__(self, pool: Pool, *, max_teachers: int = MAX_TEACHERS) -> None:
        self.pool = pool
        size, slots = len(pool.prior), min(max_teachers, len(pool.prior))
        self.answers = np.full(size, np.nan, dtype=np.float32)

        self._count = 0
        self._teachers = np.zeros(slots, dtype=np.int64)
        self._rows = np.zeros((slots, size), dtype=np.float32)
        self._gram = np.zeros((slots, slots), dtype=np.float32)
        self._posterior: np.ndarray | None = None
        self._beliefs: np.ndarray | None = None

    @property
    def teachers(self) -> np.ndarray:
        return self._teachers[: self._count]

    def learn(self, answers: Mapping[int, float | None]) -> None:
        """An answer runs from 0 (no) to 1 (yes), and replaces any earlier one. None takes it back."""
        if not answers:
            return

        self._posterior = self._beliefs = None
        positions = np.fromiter(answers, dtype=np.int64)
        self.answers[positions] = np.array(list(answers.values()), dtype=np.float32)
        self._dismiss(np.flatnonzero(np.isnan(self.answers[self.teachers])))

        new = positions[~np.isnan(self.answers[positions]) & ~np.isin(positions, self.teachers)]
        step = max(1, len(self._teachers) // 4)
        for start in range(0, len(new), step):
            self._admit(new[start : start + step])

    def beliefs(self) -> np.ndarray:
        """Higher for a likelier match. They rank; they are not probabilities."""
        if self._beliefs is None:
            self._beliefs = self.posterior() + self._likeness_to_matches() + self._other_queries_say()
        return self._beliefs

    def posterior(self) -> np.ndarray:
        if self._posterior is None:
            self._posterior = self._prior_mean() + self._weights() @ self._rows[: self._count]
        return self._posterior.copy()

    def robust_posterior(self) -> np.ndarray:
        """The posterior once each answer that the others contradict is taken as noisier, since it may be a slip."""
        contradiction = np.abs(self.answers - self.out_of_fold())[self.teachers]
        noise = NOISE * (1 + DOUBT_WEIGHT * np.maximum(contradiction - 0.5, 0))
        return self._prior_mean() + self._weights(noise) @ self._rows[: self._count]

    def out_of_fold(self) -> np.ndarray:
        """The posterior at each item as it would be without that item's own answer (Rasmussen and Williams, 5.4.2)."""
        beliefs = self.posterior()
        if self._count:
            inverse_factor, _ = linalg.lapack.strtri(self._factor(), lower=True)
            precision = np.square(np.tril(inverse_factor)).sum(axis=0)
            beliefs[self.teachers] = self.answers[self.teachers] - self._weights() / precision
        return beliefs

    def novelty(self) -> np.ndarray:
        """From 0 to 1: how unlike every teacher an item is."""
        return 1 - self._rows[: self._count].max(axis=0, initial=0)

    def kernel(self, these: np.ndarray, those: np.ndarray | slice) -> np.ndarray:
        return np.exp(SHARPNESS * (self.pool.features[these] @ self.pool.features[those].T - 1))

    def _prior_mean(self) -> np.ndarray:
        return PRIOR_WEIGHT * (self.pool.prior + self._trusted_metadata()) / (1 + self._count / PRIOR_HALVES_AFTER)

    def _trusted_metadata(self) -> np.ndarray:
        """A wrong date or place shows in the answers on the items that it favours, and then ceases to count."""
        metadata = np.broadcast_to(np.float32(self.pool.metadata), self.answers.shape)
        favour = np.maximum(metadata[self.teachers], 0) / max(float(metadata.max(initial=0)), 1e-6)
        matched = (favour @ self.answers[self.teachers] + MATCHES_ON_CREDIT) / (favour.sum() + MATCHES_ON_CREDIT)
        return matched**DISTRUST * metadata

    def _weights(self, noise: np.ndarray | float = NOISE) -> np.ndarray:
        if not self._count:
            return np.zeros(0, dtype=np.float32)

        surprise = (self.answers - self._prior_mean())[self.teachers].astype(np.float32)
        return linalg.cho_solve((self._factor(noise), True), surprise, check_finite=False)

    def _factor(self, noise: np.ndarray | float = NOISE) -> np.ndarray:
        """The Cholesky factor of the teachers' kernel, in its lower triangle."""
        gram = self._gram[: self._count, : self._count].copy()
        gram[np.diag_indices_from(gram)] += noise
        return linalg.cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)[0]

    def _likeness_to_matches(self) -> np.ndarray:
        """Keeps the queue near the matches when they are scattered, as small objects in larger scenes are.

        The posterior alone is zero far from all answers and below zero near mixed ones, so it would wander off.
        The search score counts here only as far as the matches have borne it out.
        """
        matches = np.flatnonzero(self.answers > 0)
        if not len(matches):
            return np.zeros_like(self.answers)

        shares = self.answers[matches] / self.answers[matches].sum()
        likeness = self.pool.features @ (shares @ self.pool.features[matches])
        typical = (likeness - likeness.mean()) / max(float(likeness.std()), 1e-6)

        borne_out = np.clip(shares @ self.pool.prior[matches], 0, 1)
        return TYPICAL_WEIGHT * typical + LASTING_SEARCH_WEIGHT * (
            borne_out * self.pool.prior + self._trusted_metadata()
        )

    def _other_queries_say(self) -> np.ndarray:
        """Sinks another query's matches once the answers show that they match this one less than others do.

        Nothing is assumed: with no such answers, or where the two queries overlap, the term is zero. It shrinks
        with the share of matches, as the differences between beliefs do.
        """
        positions, queries = self.pool.matched_elsewhere.T
        answers = self.answers[positions]
        asked = np.bincount(queries, weights=~np.isnan(answers))
        matched = np.bincount(queries, weights=np.nan_to_num(answers))

        usual = (np.nansum(self.answers) + 0.5) / (np.count_nonzero(~np.isnan(self.answers)) + 1)
        shortfall = OTHER_QUERY_WEIGHT * usual * np.log((matched + 0.5) / (asked * usual + 0.5))

        term = np.zeros(len(self.answers), dtype=np.float32)
        np.minimum.at(term, positions, shortfall.astype(np.float32)[queries])
        return term

    def _admit(self, positions: np.ndarray) -> None:
        # An answer that the others already predict has a weight near zero, and is missed least.
        if (excess := self._count + len(positions) - len(self._teachers)) > 0:
            self._dismiss(np.argsort(np.abs(self._weights()))[:excess])

        slots = slice(self._count, self._count + len(positions))
        self._count = slots.stop
        self._teachers[slots] = positions
        self._rows[slots] = self.kernel(positions, slice(None))

        against_teachers = self._rows[slots][:, self.teachers]
        self._gram[slots, : self._count] = against_teachers
        self._gram[: self._count, slots] = against_teachers.T

    def _dismiss(self, slots: np.ndarray) -> None:
        for slot in np.sort(slots)[::-1]:
            self._count -= 1
            last = self._count
            self._teachers[slot], self._rows[slot] = self._teachers[last], self._rows[last]
            self._gram[slot] = self._gram[last]
            self._gram[:, slot] = self._gram[:, last]
