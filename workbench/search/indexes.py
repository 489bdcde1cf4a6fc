"""Keeps each project's index in this process's memory, and level with its vector file."""

import threading
from functools import lru_cache
from uuid import UUID

import numpy as np

from retrieval.change.index import PairIndex
from retrieval.index import Index
from workbench.catalog.models import VectorSet

PAIR_COLUMNS = np.dtype([("before_row", np.int64), ("after_row", np.int64), ("change", np.float32)])


def index_of(vector_set: VectorSet) -> Index | PairIndex:
    if vector_set.project.of_pairs:
        return pair_index_of(vector_set)

    index = _kept(vector_set.uid, vector_set.dimensions)
    if len(index) < vector_set.count:
        index.catch_up(vector_set.file.rows(vector_set.count))
    return index


def pair_index_of(vector_set: VectorSet) -> PairIndex:
    return _kept_pairs(vector_set.uid, vector_set.dimensions).level_with(vector_set)


def stored_vectors(vector_set: VectorSet, rows: np.ndarray) -> np.ndarray:
    """Those of some rows of the index. They come from the file, so a process need not build one."""
    if vector_set.project.of_pairs:
        return pair_index_of(vector_set).vectors(rows)
    return np.asarray(vector_set.file.rows(int(rows.max(initial=-1)) + 1)[rows], dtype=np.float32)


class _KeptPairs:
    """New pairs are read as they come. Anything else that happens to them has them all read again."""

    def __init__(self, dimensions: int) -> None:
        self._index, self._lock, self._vacancy_revision = PairIndex(dimensions), threading.Lock(), -1

    def level_with(self, vector_set: VectorSet) -> PairIndex:
        with self._lock:
            is_anew = vector_set.vacancy_revision > self._vacancy_revision
            if is_anew or len(self._index) < vector_set.pair_count:
                start = 0 if is_anew else len(self._index)
                new = vector_set.pairs.filter(row__gte=start).order_by("row").values_list(*PAIR_COLUMNS.names or ())
                pairs = np.fromiter(new.iterator(), PAIR_COLUMNS)
                sides = np.column_stack([pairs["before_row"], pairs["after_row"]])

                self._index.put(start, vector_set.file.rows(int(sides.max(initial=-1)) + 1), sides, pairs["change"])
                self._vacancy_revision = max(vector_set.vacancy_revision, self._vacancy_revision)
            return self._index


@lru_cache(maxsize=8)
def _kept(uid: UUID, dimensions: int) -> Index:
    return Index(dimensions)


@lru_cache(maxsize=8)
def _kept_pairs(uid: UUID, dimensions: int) -> _KeptPairs:
    return _KeptPairs(dimensions)
