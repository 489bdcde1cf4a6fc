"""Exact nearest-neighbour search over a growing set of vectors. It is a cache: the vector file is the truth."""

import threading

import faiss
import numpy as np

ROWS_AT_ONCE = 16_384
SAMPLE_SIZE = 2048


class Index:
    """Safe to share between threads. FAISS crashes when an add meets a search, so both take the lock."""

    def __init__(self, dimensions: int) -> None:
        self._faiss = faiss.IndexFlatIP(dimensions)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return int(self._faiss.ntotal)

    def catch_up(self, vectors: np.ndarray) -> None:
        """Takes all the vectors that there are, and reads only those that it has not seen."""
        with self._lock:
            for start in range(len(self), len(vectors), ROWS_AT_ONCE):
                self._faiss.add(np.asarray(vectors[start : start + ROWS_AT_ONCE], dtype=np.float32))

    def nearest(self, probes: np.ndarray, count: int, *, among: np.ndarray | None = None) -> np.ndarray:
        """The rows that are among the `count` nearest to any probe, the nearer first. `among` masks the rows."""
        parameters = faiss.SearchParameters()
        if among is not None:
            bitmap = np.packbits(among, bitorder="little")  # FAISS takes rows beyond its end as left out
            selector = faiss.IDSelectorBitmap(bitmap)
            parameters.sel = selector

        with self._lock:
            _, rows = self._faiss.search(np.atleast_2d(probes).astype(np.float32), count, params=parameters)
        return nearer_first(rows)

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        with self._lock:
            return self._faiss.reconstruct_batch(np.asarray(rows, dtype=np.int64))

    def sample(self) -> np.ndarray:
        """Vectors from all over the archive: the same ones until it grows."""
        return self.vectors(np.linspace(0, len(self) - 1, min(len(self), SAMPLE_SIZE), dtype=np.int64))


def nearer_first(rows: np.ndarray) -> np.ndarray:
    """Merges each probe's ranking into one, without repeats. A -1 is no row."""
    by_rank = rows.T[rows.T >= 0]
    _, first_seen = np.unique(by_rank, return_index=True)
    return by_rank[np.sort(first_seen)]


def as_floats(halves: np.ndarray) -> np.ndarray:
    """Rows of float16 as float32, four times as fast as NumPy converts them."""
    codec = faiss.ScalarQuantizer(halves.shape[1], faiss.ScalarQuantizer.QT_fp16)
    return codec.decode(np.ascontiguousarray(halves).view(np.uint8))
