"""Draws batches of images with their texts, and with the images that were rejected for those texts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from retrieval.learning.lessons import Lessons

REJECTED_SHARE = 0.25  # of a batch's size, on top of it
MINED_AMONG = 1024


@dataclass(frozen=True)
class Batch:
    images: np.ndarray
    texts: np.ndarray
    matches: np.ndarray  # (images, texts), a mask
    rejected: np.ndarray  # likewise


class Batches:
    def __init__(self, lessons: Lessons, size: int, *, alike: int = 1, all_texts: bool = True) -> None:
        """Images come in groups of `alike` near neighbours, which are each other's hard negatives."""
        shape = len(lessons.images), len(lessons.texts)
        self._matches, self._rejected = (
            sparse.csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=shape)
            for pairs in (lessons.links, lessons.rejections)
        )
        self._matched, self._vectors = np.unique(lessons.links[:, 0]), lessons.images
        self._rejected_by_text = self._rejected.T.tocsr()
        self._size, self._alike, self._all_texts = size, alike, all_texts

    def __len__(self) -> int:
        return max(1, round(len(self._matched) / self._size))

    def drawn(self, seed: int) -> Iterator[Batch]:
        """Without end."""
        dice = np.random.default_rng(seed)
        while True:
            for some in np.array_split(self._grouped(dice.permutation(self._matched)), len(self)):
                yield self._batch(some, dice)

    def _batch(self, some: np.ndarray, dice: np.random.Generator) -> Batch:
        own = self._matches[some]
        texts = np.unique(
            own.indices if self._all_texts else own.indices[dice.integers(own.indptr[:-1], own.indptr[1:])]
        )

        rejected = np.setdiff1d(self._rejected_by_text[texts].indices, some)
        images = np.r_[some, dice.permutation(rejected)[: int(REJECTED_SHARE * self._size)]]
        return Batch(images, texts, *(mask[images][:, texts].toarray() for mask in (self._matches, self._rejected)))

    def _grouped(self, order: np.ndarray) -> np.ndarray:
        if self._alike == 1:
            return order

        groups = []
        for some in np.array_split(order, 1 + len(order) // MINED_AMONG):
            vectors, is_left = self._vectors[some].astype(np.float32), np.ones(len(some), bool)
            for first, cosines in enumerate(vectors @ vectors.T):
                if is_left[first]:
                    left = np.flatnonzero(is_left)
                    nearest = left[np.argsort(-cosines[left], kind="stable")[: self._alike]]
                    groups.append(some[nearest])
                    is_left[nearest] = False
            groups.append(some[is_left])  # Exact copies can take the place of the one that leads their group.
        return np.concatenate(groups)
