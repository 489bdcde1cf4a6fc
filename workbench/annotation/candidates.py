"""Chooses the items of a pool, where the project has more than one pool holds."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from labeling.learner import MAX_TEACHERS
from retrieval.index import Index
from workbench.annotation.models import Query
from workbench.catalog.models import Item, VectorSet
from workbench.catalog.vector_sets import items_at, rows_of, vacant_rows

# Shares of the pool. What they and the answered items leave is drawn at random.
SHORTLIST, NEIGHBOURS, LEADS, TWINS = 0.15, 0.3, 0.15, 0.1
MATCHES_PROBED = 96
RECENT_ANSWERS = MAX_TEACHERS // 4


def gather(
    query: Query, vector_set: VectorSet, index: Index, *, teachers: Sequence[int], leads: Sequence[int]
) -> dict[int, int]:
    """Each chosen item with its row: those kept from before, then the search's shortlist, the neighbours of
    matches and a random share (Coleman et al. 2022, SEALS)."""
    dice = np.random.default_rng([query.id, query.revision])
    answered = _indexed(index, rows_of(vector_set, Item.objects.filter(tallies__query=query)))

    wanted = {*teachers, *leads[: _places(LEADS)], *_in_play(query)}
    kept = _indexed(index, rows_of(vector_set, Item.objects.filter(id__in=wanted, retired=False)))

    is_open = ~np.isin(np.arange(len(index)), vacant_rows(vector_set))
    is_open[[*answered.values(), *kept.values()]] = False
    shortlist = index.nearest(query.key.vector, _places(SHORTLIST), among=is_open)
    likely = np.union1d(shortlist, _neighbours(index, _match_rows(query, answered, dice), is_open))

    rest = np.setdiff1d(np.flatnonzero(is_open), likely)
    room = np.clip(settings.POOL_SIZE - len(kept) - len(likely), 0, len(rest))
    fresh = items_at(vector_set, np.r_[likely, dice.choice(rest, room, replace=False)])

    # Thousands of identical files can share one row.
    return kept | dict(islice(fresh.items(), settings.POOL_SIZE))


def _in_play(query: Query) -> list[int]:
    """Items just answered or now lent, and unanswered copies of answered files, which share their closed rows."""
    recent = query.tallies.order_by("-revision").values_list("item_id", flat=True)
    lent = query.tasks.filter(verdict="", lease_ends__gt=timezone.now()).values_list("item_id", flat=True)
    twins = Item.objects.filter(chip__items__tallies__query=query, retired=False).exclude(tallies__query=query)
    return [*recent[:RECENT_ANSWERS], *lent, *twins.values_list("id", flat=True).distinct()[: _places(TWINS)]]


def _match_rows(query: Query, answered: dict[int, int], dice: np.random.Generator) -> list[int]:
    """Half are the newest matches, and half are drawn from the older ones."""
    liked = query.tallies.filter(Q(yes__gt=0, ruling=None) | Q(ruling=True)).order_by("-id")
    rows = [answered[item] for item in liked.values_list("item_id", flat=True) if item in answered]

    half = MATCHES_PROBED // 2
    return [*rows[:half], *dice.permutation(rows[half:])[:half]]


def _neighbours(index: Index, rows: list[int], is_open: np.ndarray) -> np.ndarray:
    if not rows:
        return np.empty(0, dtype=np.int64)

    # Their mean finds the typical ones, and each match the odd ones that are like it alone.
    matches, half = index.vectors(np.array(rows)), _places(NEIGHBOURS / 2)
    typical = index.nearest(matches.mean(axis=0) - index.sample().mean(axis=0), half, among=is_open)

    # Matches share most of their neighbours, so each is asked for several times its part.
    near = index.nearest(matches, 8 * half // len(rows) + 1, among=is_open)
    return np.r_[typical, near[~np.isin(near, typical)][:half]]


def _indexed(index: Index, rows: dict[int, int]) -> dict[int, int]:
    """An ingest may have added items since the index caught up."""
    return {item: row for item, row in rows.items() if row < len(index)}


def _places(share: float) -> int:
    return max(1, int(share * settings.POOL_SIZE))
