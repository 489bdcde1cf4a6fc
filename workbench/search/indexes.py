"""Keeps each project's index in this process's memory, and level with its vector file."""

import threading
from functools import lru_cache
from uuid import UUID

import numpy as np
from django.conf import settings

from retrieval.change.index import PairIndex
from retrieval.encoders.encoder import pick_device
from retrieval.index import Index
from workbench.catalog.models import VectorSet
from workbench.search.indexing import Indexed, is_due, is_large, keep_index, read_index, stored_index
lazy from retrieval.device_index import DeviceIndex

PAIR_COLUMNS = np.dtype([("before_row", np.int64), ("after_row", np.int64), ("change", np.float32)])


def index_of(vector_set: VectorSet) -> Index | PairIndex:
    if vector_set.project.of_pairs:
        return pair_index_of(vector_set)

    return plain_index_of(vector_set)


def plain_index_of(vectors: Indexed) -> Index:
    return _kept(vectors.uid, vectors.dimensions).level_with(vectors)


def pair_index_of(vector_set: VectorSet) -> PairIndex:
    return _kept_pairs(vector_set.uid, vector_set.dimensions).level_with(vector_set)


def stored_vectors(vector_set: VectorSet, rows: np.ndarray) -> np.ndarray:
    """Those of some rows of the index. They come from the file, so a process need not build one."""
    if vector_set.project.of_pairs:
        return pair_index_of(vector_set).vectors(rows)
    return np.asarray(vector_set.file.rows(int(rows.max(initial=-1)) + 1)[rows], dtype=np.float32)


class _Kept:
    def __init__(self, dimensions: int) -> None:
        # A process that asks others for scores only looks vectors up.
        self._device = "" if settings.ASKS_FOR_SCORING else pick_device()
        self._index = Index(dimensions) if self._device in ("", "cpu") else DeviceIndex(dimensions, self._device)
        self._lock, self._read = threading.Lock(), UUID(int=0)

    def level_with(self, vectors: Indexed) -> Index:
        if len(self._index) < vectors.count:
            self._index.catch_up(vectors.file.rows(vectors.count))
        if self._device == "cpu" and is_large(vectors):
            self._follow(vectors)
        return self._index

    def _follow(self, vectors: Indexed) -> None:
        stored = stored_index(vectors)
        with self._lock:
            if stored and stored.uid != self._read and (inverted := read_index(stored)) is not None:
                self._index.inverted, self._read = inverted, stored.uid
        if is_due(vectors, stored) or (stored and stored.uid != self._read):
            keep_index(vectors.project)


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
def _kept(uid: UUID, dimensions: int) -> _Kept:
    return _Kept(dimensions)


@lru_cache(maxsize=8)
def _kept_pairs(uid: UUID, dimensions: int) -> _KeptPairs:
    return _KeptPairs(dimensions)
