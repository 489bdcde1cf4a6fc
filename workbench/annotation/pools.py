"""Publishes a query's pool as a file. It is a cache."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from django.conf import settings

from labeling.features import pool_features
from labeling.learner import Pool
from retrieval.scoring import as_standing
from workbench import storage
from workbench.annotation.candidates import all_candidates, finder_of, gather
from workbench.annotation.models import Label, Query
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import ROWS_IN_A_QUERY
from workbench.files import replacing
from workbench.search.ranking import Finder
from workbench.tables import lookup as tables
from workbench.thesaurus import lookup as thesaurus


@dataclass(frozen=True)
class PublishedPool:
    items: np.ndarray  # ids, in rising order
    pool: Pool
    is_whole: bool  # no item of the archive was left out
    sought_stamp: str
    # When it was gathered: the vector set's revision, the query's, and the clock.
    catalog_revision: int
    revision: int
    time: float


def publish(query: Query, *, teachers: Sequence[int] = (), leads: Sequence[int] = ()) -> None:
    """`teachers` and `leads` are items of the last pool that the learner would not lose."""
    vector_set = VectorSet.objects.get(project_id=query.project_id)
    stamp, finder = sought_stamp(query), finder_of(query, vector_set)

    rows = all_candidates(finder)
    is_whole = rows is not None
    if rows is None:
        rows = gather(query, finder, teachers=teachers, leads=leads)

    items = np.array(sorted(rows), dtype=np.int64)
    pool = pool_of(finder, items, np.array([rows[item] for item in items]))

    with replacing(pool_path(query), durable=False) as out:
        np.savez(
            out,
            items=items,
            features=pool.features.astype(np.float16),
            prior=pool.prior,
            metadata=pool.metadata,
            sought_stamp=stamp,
            matched_elsewhere=_matched_elsewhere(query, items),
            facts=np.array([is_whole, vector_set.revision, query.revision, time.time()]),
        )
    storage.push(pool_path(query))


def pool_of(finder: Finder, items: np.ndarray, rows: np.ndarray) -> Pool:
    """Of these items, whose vectors are in these rows. It knows nothing of other queries."""
    features, prior, metadata = np.empty((0, 0)), np.empty(0), np.empty(0)
    if len(items):
        vectors = finder.index.vectors(rows)
        features, (prior, _) = pool_features(vectors, finder.sample), finder.standings(rows, vectors)
        metadata = as_standing(prior, *finder.metadata(items.tolist())) - prior
    return Pool(features, prior.astype(np.float32), np.empty((0, 2), dtype=np.int64), metadata.astype(np.float32))


def sought_stamp(query: Query) -> str:
    """Differs once the query seeks something else, or its filters may keep other items than they did."""
    sources = (tables.revision(query.project_id), thesaurus.revision(query.project_id)) if query.filters else ()
    sought = [query.text, query.filters, query.context, query.key.examples, sources]
    return hashlib.sha256(json.dumps(sought, sort_keys=True, default=str).encode()).hexdigest()


def read_pool(query: Query) -> PublishedPool | None:
    try:
        with storage.pull(pool_path(query), again=True).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            features, stamp = arrays["features"].astype(np.float32), str(arrays["sought_stamp"])
            pool = Pool(features, arrays["prior"], arrays["matched_elsewhere"], arrays["metadata"])
            is_whole, catalog_revision, revision, when = arrays["facts"]
            revisions = int(catalog_revision), int(revision)
            return PublishedPool(arrays["items"], pool, bool(is_whole), stamp, *revisions, when)
    except OSError, BadZipFile, KeyError, ValueError:
        return None


def _matched_elsewhere(query: Query, items: np.ndarray) -> np.ndarray:
    # Filtered by item alone, so that the cost follows the pool and not the project's labels.
    pairs = [
        pair
        for start in range(0, len(items), ROWS_IN_A_QUERY)
        for pair in Label.objects.filter(item_id__in=items[start : start + ROWS_IN_A_QUERY].tolist(), match=True)
        .filter(query__replaced_by=None)
        .exclude(query=query)
        .values_list("item_id", "query_id")
    ]
    matched, queries = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    return np.column_stack([np.searchsorted(items, matched), np.unique(queries, return_inverse=True)[1]])


def pool_path(query: Query) -> Path:
    return settings.HOME / "pools" / f"{query.project.vector_set.uid}-{query.id}.npz"
