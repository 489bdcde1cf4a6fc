"""Keeps each project's index in this process's memory, and level with its vector file."""

from functools import lru_cache
from uuid import UUID

from retrieval.index import Index
from workbench.catalog.models import VectorSet


def index_of(vector_set: VectorSet) -> Index:
    index = _kept(vector_set.uid, vector_set.dimensions)
    if len(index) < vector_set.count:
        index.catch_up(vector_set.file.rows(vector_set.count))
    return index


@lru_cache(maxsize=8)
def _kept(uid: UUID, dimensions: int) -> Index:
    return Index(dimensions)
