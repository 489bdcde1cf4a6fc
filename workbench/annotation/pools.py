"""Publishes a query's pool as a file. It is a cache."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from django.conf import settings

from labeling.features import pool_features
from labeling.learner import Pool
from retrieval.scoring import standing
from workbench.annotation.candidates import gather
from workbench.annotation.models import Label, Query
from workbench.catalog.models import Item, VectorSet
from workbench.catalog.vector_sets import ROWS_IN_A_QUERY, rows_of
from workbench.files import replacing
from workbench.search.indexes import index_of


@dataclass(frozen=True)
class PublishedPool:
    items: np.ndarray  # ids, in rising order
    pool: Pool
    is_whole: bool  # no item of the archive was left out
    # When it was gathered: the vector set's revision, the query's, and the clock.
    catalog_revision: int
    revision: int
    time: float


def publish(query: Query, *, teachers: Sequence[int] = (), leads: Sequence[int] = ()) -> None:
    """`teachers` and `leads` are items of the last pool that the learner would not lose."""
    vector_set = VectorSet.objects.get(project_id=query.project_id)
    index = index_of(vector_set)

    live = Item.objects.filter(project_id=query.project_id, retired=False)
    is_whole = not live[settings.POOL_SIZE :].exists()
    if is_whole:
        rows = {item: row for item, row in rows_of(vector_set, live).items() if row < len(index)}
    else:
        rows = gather(query, vector_set, index, teachers=teachers, leads=leads)

    items = np.array(sorted(rows), dtype=np.int64)
    features, prior = np.empty((0, 0)), np.empty(0)
    if len(items):
        vectors, sample = index.vectors(np.array([rows[item] for item in items])), index.sample()
        features, prior = pool_features(vectors, sample), standing(vectors, query.key.vector, sample)

    with replacing(_path(query), durable=False) as out:
        np.savez(
            out,
            items=items,
            features=features.astype(np.float16),
            prior=prior.astype(np.float32),
            matched_elsewhere=_matched_elsewhere(query, items),
            facts=np.array([is_whole, vector_set.revision, query.revision, time.time()]),
        )


def read_pool(query: Query) -> PublishedPool | None:
    try:
        with _path(query).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            pool = Pool(arrays["features"].astype(np.float32), arrays["prior"], arrays["matched_elsewhere"])
            is_whole, catalog_revision, revision, when = arrays["facts"]
            return PublishedPool(arrays["items"], pool, bool(is_whole), int(catalog_revision), int(revision), when)
    except (OSError, BadZipFile, KeyError, ValueError):
        return None


def _matched_elsewhere(query: Query, items: np.ndarray) -> np.ndarray:
    # Filtered by item alone, so that the cost follows the pool and not the project's labels.
    pairs = [
        pair
        for start in range(0, len(items), ROWS_IN_A_QUERY)
        for pair in Label.objects.filter(item_id__in=items[start : start + ROWS_IN_A_QUERY].tolist(), match=True)
        .exclude(query=query)
        .values_list("item_id", "query_id")
    ]
    matched, queries = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    return np.column_stack([np.searchsorted(items, matched), np.unique(queries, return_inverse=True)[1]])


def _path(query: Query) -> Path:
    return settings.HOME / "pools" / f"{query.project.vector_set.uid}-{query.id}.npz"
