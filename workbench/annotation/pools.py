"""Gathers a query's candidates from the whole archive, and publishes them as a file. It is a cache."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from django.conf import settings
from django.utils import timezone

from labeling.features import pool_features
from labeling.learner import MAX_TEACHERS, Pool
from retrieval.index import Index
from retrieval.scoring import standing
from workbench.annotation.models import Label, Query
from workbench.catalog.models import Item, VectorSet
from workbench.catalog.vector_sets import ROWS_IN_A_QUERY, items_at, rows_of
from workbench.files import replacing
from workbench.search.indexes import index_of

# Shares of the pool. What they and the answered items leave is drawn at random.
SHORTLIST_SHARE, NEIGHBOUR_SHARE, LEAD_SHARE = 0.15, 0.3, 0.15
MATCHES_PROBED = 96


@dataclass(frozen=True)
class PublishedPool:
    items: np.ndarray  # ids, in rising order
    pool: Pool
    is_whole: bool  # no item of the archive was left out
    item_count: int  # the vector set's, and
    revision: int  # the query's, when it was gathered
    time: float


def publish(query: Query, *, teachers: Sequence[int] = (), leads: Sequence[int] = ()) -> None:
    """`teachers` and `leads` are items of the last pool that the learner would not lose."""
    vector_set = VectorSet.objects.get(project_id=query.project_id)
    index = index_of(vector_set)

    is_whole = vector_set.item_count <= settings.POOL_SIZE
    if is_whole:
        rows = items_at(vector_set, np.arange(vector_set.count))
    else:
        rows = _candidates(query, vector_set, index, teachers, leads)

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
            facts=np.array([is_whole, vector_set.item_count, query.revision, time.time()]),
        )


def read_pool(query: Query) -> PublishedPool | None:
    try:
        with _path(query).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            pool = Pool(arrays["features"].astype(np.float32), arrays["prior"], arrays["matched_elsewhere"])
            is_whole, item_count, revision, when = arrays["facts"]
            return PublishedPool(arrays["items"], pool, bool(is_whole), int(item_count), int(revision), when)
    except (OSError, BadZipFile, KeyError, ValueError):
        return None


def _candidates(
    query: Query, vector_set: VectorSet, index: Index, teachers: Sequence[int], leads: Sequence[int]
) -> dict[int, int]:
    """By item id, the rows of: what teaches, what is lent, and the unanswered items that may be matches."""
    answered = rows_of(vector_set, Item.objects.filter(tallies__query=query))
    recent = query.tallies.order_by("-revision").values_list("item_id", flat=True)[: MAX_TEACHERS // 4]
    lent = query.tasks.filter(verdict="", lease_ends__gt=timezone.now()).values_list("item_id", flat=True)
    # Identical files share a row, which the mask below would hide once one of them is answered.
    twins = Item.objects.filter(chip__items__tallies__query=query, replaced=False).exclude(tallies__query=query)

    kept = {*teachers, *recent, *lent, *leads[: int(LEAD_SHARE * settings.POOL_SIZE)]}
    kept |= set(twins.values_list("id", flat=True).distinct()[: settings.POOL_SIZE // 8])
    rows = rows_of(vector_set, Item.objects.filter(id__in=kept, replaced=False))

    is_open = np.ones(len(index), dtype=bool)
    is_open[[row for row in (*answered.values(), *rows.values()) if row < len(is_open)]] = False
    fresh = items_at(
        vector_set, _open_rows(query, index, is_open, answered, room=max(settings.POOL_SIZE - len(rows), 1))
    )
    return rows | dict(list(fresh.items())[: settings.POOL_SIZE])


def _open_rows(query: Query, index: Index, is_open: np.ndarray, answered: dict[int, int], *, room: int) -> np.ndarray:
    """The search's shortlist, the neighbours of matches, and a random share (Coleman et al. 2022, SEALS)."""
    dice = np.random.default_rng([query.id, query.revision])
    chosen = index.nearest(query.key.vector, int(SHORTLIST_SHARE * settings.POOL_SIZE), among=is_open)

    liked = query.tallies.filter(yes__gt=0) | query.tallies.filter(ruling=True)
    matches = [answered[item] for item in liked.order_by("-id").values_list("item_id", flat=True) if item in answered]
    if matches := [row for row in matches if row < len(is_open)]:
        newest, older = matches[: MATCHES_PROBED // 2], dice.permutation(matches[MATCHES_PROBED // 2 :])
        probes = index.vectors(np.r_[newest, older[: MATCHES_PROBED // 2]])

        share = int(NEIGHBOUR_SHARE * settings.POOL_SIZE)
        neighbours = index.nearest(probes, 4 * share // len(probes) + 1, among=is_open)
        chosen = np.union1d(chosen, neighbours[:share])

    is_open[chosen[chosen < len(is_open)]] = False
    rest = np.flatnonzero(is_open)
    drawn = dice.choice(rest, np.clip(room - len(chosen), 0, len(rest)), replace=False)
    return np.r_[chosen, drawn]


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
