"""An inverted file over short codes. It finds the few thousand rows that are worth scoring exactly.

Vectors are turned to their principal axes, dealt so that each part of a code gets one strong axis and three weak ones
(Ge, He, Ke and Sun, 2013). docs/benchmarks.md has the measurements behind the constants.
"""

import threading
from collections.abc import Callable
from math import ceil, isqrt

import faiss
import numpy as np

from retrieval.index import ROWS_AT_ONCE, as_floats, one_thread

AXES_IN_A_PART = 4
TRAINED_ON, CENTRE_ROUNDS = 40_000, 8
# A text lies far from every image, so what fits it best is spread over many lists. An image's neighbours are not.
SHARE_PROBED, SHARE_FOR_NEIGHBOURS = 0.4, 0.05
LEAST_RESCORED, TIMES_AS_MANY = 5000, 3


class InvertedFile:
    """Its ids are rows. Safe to share between threads: FAISS crashes when an add meets a search."""

    def __init__(self, index: faiss.IndexPreTransform) -> None:
        self._index, self._lock = index, threading.Lock()
        self._turn, self._lists = faiss.downcast_VectorTransform(index.chain.at(0)), faiss.downcast_index(index.index)

    def __len__(self) -> int:
        return int(self._lists.ntotal)

    @classmethod
    def trained(cls, vectors: np.ndarray) -> "InvertedFile":
        """It has no rows yet."""
        sample = as_floats(vectors[np.linspace(0, len(vectors) - 1, min(len(vectors), TRAINED_ON), dtype=np.int64)])
        turn = _to_principal_axes(sample)
        sample, dimensions = turn.apply(sample), turn.d_out

        layout = f"IVF{isqrt(len(vectors))},PQ{dimensions // AXES_IN_A_PART}x4fsr"
        lists = faiss.index_factory(dimensions, layout, faiss.METRIC_INNER_PRODUCT)
        lists.cp.niter = CENTRE_ROUNDS
        lists.cp.min_points_per_centroid = lists.pq.cp.min_points_per_centroid = 1  # Otherwise it prints warnings.
        lists.train(sample)
        return cls(faiss.IndexPreTransform(turn, lists))

    @classmethod
    def from_bytes(cls, data: bytes) -> "InvertedFile":
        return cls(faiss.deserialize_index(np.frombuffer(data, np.uint8)))

    def to_bytes(self) -> bytes:
        """Written from Python, since FAISS cannot open every path on Windows."""
        with self._lock:
            self._index.ntotal = len(self)
            return faiss.serialize_index(self._index).tobytes()

    def catch_up(self, vectors: np.ndarray, report: Callable[[int], None] = lambda done: None) -> None:
        """Takes all the vectors that there are, and adds those that it has not seen."""
        with self._lock:
            for start in range(len(self), len(vectors), ROWS_AT_ONCE):
                report(start)
                self._lists.add(self._turn.apply(as_floats(vectors[start : start + ROWS_AT_ONCE])))

    @one_thread()
    def candidates(self, probes: np.ndarray, count: int, among: np.ndarray) -> list[np.ndarray]:
        """For each probe, rows of the mask that should hold its `count` nearest."""
        # What a probe seeks is its product with a vector, which a shift to the mean would change.
        centred = self._turn.apply(probes)
        turned = centred - faiss.vector_to_array(self._turn.b)
        if len(probes) > 1:
            found = self._search(turned, TIMES_AS_MANY * count, SHARE_FOR_NEIGHBOURS, among)
        else:
            wanted = max(TIMES_AS_MANY * count, LEAST_RESCORED)
            found = self._search(turned, wanted, SHARE_PROBED, among)
            if np.linalg.norm(centred) < np.linalg.norm(turned):  # An image's, so the lists where it would lie too.
                found = np.hstack([found, self._search(centred, wanted, SHARE_FOR_NEIGHBOURS, among)])
        return [np.unique(rows[rows >= 0]) for rows in found]

    def _search(self, probes: np.ndarray, count: int, share: float, among: np.ndarray) -> np.ndarray:
        """`share` of the lists, and more as the mask keeps fewer rows."""
        lists = ceil(min(share * len(among) / np.count_nonzero(among), 1) * self._lists.nlist)
        bitmap = np.packbits(among, bitorder="little")  # FAISS takes rows beyond its end as left out
        selector = faiss.IDSelectorBitmap(bitmap)
        with self._lock:
            return self._lists.search(probes, count, params=faiss.SearchParametersIVF(nprobe=lists, sel=selector))[1]


def _to_principal_axes(sample: np.ndarray) -> faiss.LinearTransform:
    """Where the dimensions do not divide into parts, the weakest axes are dropped."""
    mean = sample.mean(axis=0)
    strongest_first = np.linalg.eigh((sample - mean).T @ (sample - mean))[1].T[::-1]
    kept = len(mean) - len(mean) % AXES_IN_A_PART
    axes = strongest_first[np.arange(kept).reshape(AXES_IN_A_PART, -1).T.ravel()].astype(np.float32)

    turn = faiss.LinearTransform(len(mean), kept, True)
    faiss.copy_array_to_vector(axes.ravel(), turn.A)
    faiss.copy_array_to_vector(-axes @ mean, turn.b)
    turn.is_trained = True
    return turn
