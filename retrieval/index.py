"""Nearest-neighbour search over a growing set of vectors. It is a cache: the vector file is the truth.

The vectors stay mapped from that file, so every process on a machine shares one copy.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import faiss
import numpy as np

from retrieval.batching import Batcher

if TYPE_CHECKING:
    from retrieval.inverted import InvertedFile

ROWS_AT_ONCE = 16_384
SAMPLE_SIZE = 2048
ROWS_IN_THE_CACHE = 512  # as float32, they are still in the processor's cache when they are multiplied
FEW_ENOUGH_TO_READ = 20_000


class Index:
    """Exact, until it is given an inverted file. It is safe to share between threads."""

    can_fuse = False  # whether it ranks by the fused score itself

    def __init__(self, dimensions: int) -> None:
        self.inverted: InvertedFile | None = None
        self._rows = np.empty((0, dimensions), np.float16)
        self._sample = 0, np.empty((0, dimensions), np.float32)
        self._lock = threading.Lock()
        self._scan = Batcher(self._scan_all)

    def __len__(self) -> int:
        return len(self._rows)

    def catch_up(self, vectors: np.ndarray) -> None:
        """Takes all the vectors that there are."""
        with self._lock:
            self._rows = max(np.asarray(vectors, dtype=np.float16), self._rows, key=len)

    def nearest(self, probes: np.ndarray, count: int, *, among: np.ndarray | None = None) -> np.ndarray:
        """The rows that are among the `count` nearest to any probe, the nearer first. `among` masks the rows."""
        probes, rows, inverted = np.atleast_2d(probes).astype(np.float32), self._rows, self.inverted
        among = as_mask(among, len(rows))
        if np.count_nonzero(among) <= min(FEW_ENOUGH_TO_READ, len(rows) // 2):
            some = np.flatnonzero(among)
            return nearer_first(some[best(scores_of(rows, probes, some), count)])

        count = min(count, int(np.count_nonzero(among)))
        if inverted is not None and probes.any():
            inverted.catch_up(rows)
            found = zip(probes, inverted.candidates(probes, count, among), strict=True)
            ranked = [some[best(scores_of(rows, probe[None], some), count)[0]] for probe, some in found]
            merged = nearer_first(np.array([np.pad(one, (0, count - len(one)), constant_values=-1) for one in ranked]))
            if len(merged) >= count:  # The lists that were read may hold too few of the mask's rows.
                return merged

        scores = self._scan(probes)[:, : len(rows)]
        scores[:, ~among] = -np.inf
        return nearer_first(best(scores, count))

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        return as_floats(self._rows[np.asarray(rows, dtype=np.int64)])

    def sample(self) -> np.ndarray:
        """Vectors from all over the archive: the same ones until it grows."""
        if (size := len(self)) != self._sample[0]:
            self._sample = size, self.vectors(evenly(size, SAMPLE_SIZE))
        return self._sample[1]

    def _scan_all(self, requests: list[np.ndarray]) -> list[np.ndarray]:
        """Reading the vectors costs more than multiplying them, so searches that come together share one pass."""
        scores = scores_of(self._rows, np.concatenate(requests))
        return np.split(scores, np.cumsum([len(probes) for probes in requests[:-1]]))


def evenly(size: int, most: int) -> np.ndarray:
    return np.linspace(0, size - 1, min(size, most), dtype=np.int64)


def scores_of(vectors: np.ndarray, probes: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """A row for each probe, and a column for each of `rows`, or for each vector."""
    scores = np.empty((len(probes), len(vectors if rows is None else rows)), np.float32)
    for start in range(0, scores.shape[1], ROWS_IN_THE_CACHE):
        some = slice(start, start + ROWS_IN_THE_CACHE)
        scores[:, some] = probes @ as_floats(vectors[some if rows is None else rows[some]]).T
    return scores


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """For each row, the columns of its `count` highest scores, the highest first."""
    count = min(count, scores.shape[1])
    some = np.sort(np.argpartition(-scores, count - 1, axis=1)[:, :count]) if count else np.empty((len(scores), 0), int)
    return np.take_along_axis(some, np.argsort(-np.take_along_axis(scores, some, 1), kind="stable"), 1)


def as_mask(among: np.ndarray | None, size: int) -> np.ndarray:
    """Rows that came after a mask was made are left out."""
    if among is None:
        return np.ones(size, dtype=bool)
    return among[:size] if len(among) >= size else np.pad(among, (0, size - len(among)))


def nearer_first(rows: np.ndarray) -> np.ndarray:
    """Merges each probe's ranking into one, without repeats. A -1 is no row."""
    by_rank = rows.T[rows.T >= 0]
    _, first_seen = np.unique(by_rank, return_index=True)
    return by_rank[np.sort(first_seen)]


def as_floats(halves: np.ndarray) -> np.ndarray:
    """Rows of float16 as float32, four times as fast as NumPy converts them."""
    codec = faiss.ScalarQuantizer(halves.shape[1], faiss.ScalarQuantizer.QT_fp16)
    with one_thread():
        return codec.decode(np.ascontiguousarray(halves).view(np.uint8))


@contextmanager
def one_thread() -> Iterator[None]:
    """For FAISS's short calls: on a busy machine, waiting for its other threads takes longer than the work."""
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)
