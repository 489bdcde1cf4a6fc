"""Draws batches of pairs with all of their texts.

Each changed pair comes with its reversal. That is a negative for the pair's texts, and a positive for those texts
with their two phrases swapped, so a model that was shown only building learns demolition too.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from retrieval.training.examples import Examples


@dataclass(frozen=True)
class Batch:
    sides: np.ndarray  # (pairs, 2), as chips
    changes: np.ndarray
    texts: np.ndarray  # (texts, 2), as phrases
    matches: np.ndarray  # (pairs, texts), a mask


class Batches:
    def __init__(self, examples: Examples, size: int) -> None:
        self._size, self._count = size, len(examples.sides)
        pairs, texts = examples.links[:, 0], examples.links[:, 1:]
        self._sides = np.concatenate([examples.sides, examples.sides[:, ::-1]])
        self._changes = np.tile(examples.changes, 2)

        # Unchanged pairs all have the one sentence, on both sides. So they are never each other's negatives.
        self._has_direction = np.isin(np.arange(self._count), pairs[texts[:, 0] != texts[:, 1]])
        self._texts, numbers = np.unique(np.concatenate([texts, texts[:, ::-1]]), axis=0, return_inverse=True)
        links = np.r_[pairs, pairs + self._count], numbers.ravel()
        self._matches = sparse.csr_array((np.ones(len(numbers)), links), shape=(2 * self._count, len(self._texts)))

    def __len__(self) -> int:
        return max(1, round(self._count / self._size))

    def epoch(self, dice: np.random.Generator) -> Iterator[Batch]:
        for some in np.array_split(dice.permutation(self._count), len(self)):
            pairs = np.r_[some, some[self._has_direction[some]] + self._count]
            matches = self._matches[pairs]
            if len(texts := np.unique(matches.indices)):
                yield Batch(
                    self._sides[pairs], self._changes[pairs], self._texts[texts], matches[:, texts].toarray() > 0
                )
