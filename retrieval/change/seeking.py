"""The cascade: a linear first stage scores every pair, and a stronger second one puts the best few in order."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from retrieval.change.reading import Change, read_change
from retrieval.change.trained import Trained
from retrieval.change.untrained import Encode, by_cells, untrained_probe
from retrieval.change.vectors import reversed_pairs
from retrieval.phrases import PLAIN_WORD
from retrieval.scoring import spread_of
from retrieval.vectors import normalise

NO_CHANGE = "nothing has changed"
SHORTLIST, FUSED_SHORTLIST = 256, 64  # for the cells as they are, and of those for a fusion module
UNTRAINED_SHARE = 0.3  # of a trained first stage, which knows only the words that it was shown
FUSED_WEIGHT, CELLS_SHARE = 7.0, 0.8  # beside a first stage in standard deviations
WORD_SLOTS, WORDS_WEIGHT = 512, 0.7


@dataclass(frozen=True)
class Model:
    trained: Trained
    encode: Encode  # by its own text backbone
    chips: int  # how many have their grids from its image backbone

    def read(self, change: Change) -> np.ndarray:
        vectors = {phrase: with_words(self.encode(phrase), phrase) for phrase in phrases_of(change) if phrase}
        nothing = np.zeros_like(next(iter(vectors.values())))
        return np.stack([vectors.get(phrase, nothing) for phrase in phrases_of(change)])


@dataclass(frozen=True)
class Seeker:
    encode: Encode
    sample: np.ndarray  # pairs' vectors from all over the archive
    grids: Callable[[np.ndarray], np.ndarray]  # of chips, by their rows
    model: Model | None = None

    def probe(self, text: str) -> np.ndarray:
        change = read_change(text)
        probe, learned = untrained_probe(change, self.encode, self.sample), self._learned(change)
        if learned is None:
            return probe
        return normalise(UNTRAINED_SHARE * probe / spread_of(probe, self.sample) + (1 - UNTRAINED_SHARE) * learned)

    def reranked(self, text: str, standings: np.ndarray, vectors: np.ndarray, sides: np.ndarray) -> np.ndarray:
        """`sides` has the rows of each pair's two chips."""
        change, model, best = read_change(text), self.model, _shortlist(standings)
        if len(best) < 2:
            return standings

        learned, (before, after) = self._learned(change), map(self.grids, sides[best].T)
        leads = None if learned is None else (vectors[best] - reversed_pairs(vectors[best])) @ learned
        cells = by_cells(change, self.encode, before, after, leads)
        scores = standings[best] + (CELLS_SHARE if model else 1) * cells
        order = np.argsort(-scores, kind="stable")

        few = order[:FUSED_SHORTLIST]
        if model and learned is not None and (sides[best[few]] < model.chips).all():
            fused = model.trained.second_scores(model.read(change), sides[best[few]])
            order[:FUSED_SHORTLIST] = few[np.argsort(-(scores[few] + FUSED_WEIGHT * fused), kind="stable")]
        return exchanged(standings, best, order)

    def _learned(self, change: Change) -> np.ndarray | None:
        """The trained first stage's probe, which scores in standard deviations. It has none for just any change."""
        if not (self.model and any(phrases_of(change))):
            return None
        probe = normalise(self.model.trained.first_probe(self.model.read(change)))
        return probe / spread_of(probe, self.sample)


def by_likeness(standings: np.ndarray, vectors: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """The second stage of a search by examples. The first favours large changes, and this one those like them."""
    best = _shortlist(standings)
    lengths = np.linalg.norm(vectors[best] - sample.mean(axis=0), axis=1) if len(best) else np.empty(0)
    return exchanged(standings, best, np.argsort(-standings[best] / np.maximum(lengths, 1e-6), kind="stable"))


def phrases_of(change: Change) -> tuple[str, str]:
    """What a trained model reads."""
    return (NO_CHANGE, NO_CHANGE) if change.is_still else (change.was, change.now)


def with_words(vector: np.ndarray, phrase: str) -> np.ndarray:
    """A backbone's vector, followed by the phrase's hashed words. Backbones hardly tell "two" from "three"."""
    words = np.zeros(WORD_SLOTS, np.float32)
    words[[zlib.crc32(word.encode()) % WORD_SLOTS for word in PLAIN_WORD.findall(phrase.lower())]] = 1
    return np.r_[vector, WORDS_WEIGHT * normalise(words)]


def _shortlist(standings: np.ndarray) -> np.ndarray:
    return np.argsort(-standings, kind="stable")[:SHORTLIST]


def exchanged(standings: np.ndarray, best: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The best take each other's standings, so the scale stays that of the first stage."""
    exchanged = standings.copy()
    exchanged[best[order]] = standings[best]
    return exchanged
