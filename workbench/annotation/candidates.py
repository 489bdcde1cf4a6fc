"""Chooses the items of a pool: all that the query's filters keep, or as many as a pool holds."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from django.conf import settings

from labeling.learner import MAX_TEACHERS
from retrieval.change.index import PairIndex
from retrieval.context.conditions import Conditions
from retrieval.index import Index
from retrieval.scoring import telling_apart
from workbench.annotation.models import Query
from workbench.catalog.models import OFFERED, Item, VectorSet
from workbench.catalog.vector_sets import items_at, rows_of
from workbench.search.circumstances import circumstances_of
from workbench.search.ranking import Finder
from workbench.search.sought import Sought

# Shares of the pool. What they and the answered items leave is drawn at random.
SHORTLIST, NEIGHBOURS, LEADS, TWINS = 0.15, 0.3, 0.15, 0.1
MATCHES_PROBED, REJECTIONS_PROBED = 96, 48
RECENT_ANSWERS = MAX_TEACHERS // 4


def finder_of(query: Query, vector_set: VectorSet) -> Finder:
    """The query's text is not read again: "last week" would move with the clock."""
    context = [Conditions.from_json(conditions) for conditions in query.context]
    sought = Sought(query.key.text, filters=Conditions.from_json(query.filters), context=context)
    text = "" if any(query.key.examples) else query.key.text
    return Finder(vector_set, query.key.vector, circumstances_of(vector_set, sought), text)


def all_candidates(finder: Finder) -> dict[int, int] | None:
    """Each item with its row, or None if they are too many for one pool."""
    if finder.circumstances:
        known, allowed = finder.circumstances.known, finder.circumstances.allowed
        if allowed.sum() > settings.POOL_SIZE:
            return None
        return finder.offered(dict(zip(known.items[allowed].tolist(), known.rows[allowed].tolist(), strict=True)))

    offered = Item.objects.filter(project_id=finder.vector_set.project_id, **OFFERED)
    return None if offered[settings.POOL_SIZE :].exists() else finder.offered(rows_of(finder.vector_set, offered))


def gather(query: Query, finder: Finder, *, teachers: Sequence[int], leads: Sequence[int]) -> dict[int, int]:
    """Each chosen item with its row: those kept from before, then the search's shortlist, the neighbours of
    matches and a random share (Coleman et al. 2022, SEALS)."""
    vector_set, dice = finder.vector_set, np.random.default_rng([query.id, query.revision])
    answered = finder.offered(rows_of(vector_set, Item.objects.filter(tallies__query=query)))

    wanted = {*teachers, *leads, *_in_play(query)}
    kept = finder.offered(rows_of(vector_set, Item.objects.filter(id__in=wanted, **OFFERED)))

    groups = finder.groups()
    groups[[*answered.values(), *kept.values()]] = -1
    is_open = groups >= 0
    shortlist = finder.shortlist(groups, max(1, places(SHORTLIST) // max(1, len(np.unique(groups[is_open])))))
    matches, rejected = _match_rows(query, answered, dice), _rejected_rows(query, answered)
    likely = np.union1d(shortlist, _neighbours(finder.index, matches, rejected, is_open))

    rest = np.setdiff1d(np.flatnonzero(is_open), likely)
    room = np.clip(settings.POOL_SIZE - len(kept) - len(likely), 0, len(rest))
    fresh = finder.offered(items_at(vector_set, np.r_[likely, dice.choice(rest, room, replace=False)]))

    # Thousands of identical files can share one row.
    return kept | dict(islice(fresh.items(), settings.POOL_SIZE))


def _in_play(query: Query) -> list[int]:
    """Items just answered or now lent, and unanswered copies of answered files, which share their closed rows."""
    recent = query.tallies.order_by("-revision").values_list("item_id", flat=True)
    lent = query.held_tasks.values_list("item_id", flat=True)
    twins = Item.objects.filter(chip__items__tallies__query=query, **OFFERED).exclude(tallies__query=query)
    return [*recent[:RECENT_ANSWERS], *lent, *twins.values_list("id", flat=True).distinct()[: places(TWINS)]]


def _match_rows(query: Query, answered: dict[int, int], dice: np.random.Generator) -> list[int]:
    """Half are the newest matches, and half are drawn from the older ones."""
    liked = query.tallies.filter(answer__gt=0).order_by("-id")
    rows = [answered[item] for item in liked.values_list("item_id", flat=True) if item in answered]

    half = MATCHES_PROBED // 2
    return [*rows[:half], *dice.permutation(rows[half:])[:half]]


def _rejected_rows(query: Query, answered: dict[int, int]) -> np.ndarray:
    newest = query.tallies.filter(answer=0).order_by("-id").values_list("item_id", flat=True)[:REJECTIONS_PROBED]
    return np.array([answered[item] for item in newest if item in answered], dtype=np.int64)


def _neighbours(index: Index | PairIndex, rows: list[int], rejected: np.ndarray, is_open: np.ndarray) -> np.ndarray:
    if not rows:
        return np.empty(0, dtype=np.int64)

    # Together they find the typical ones, and each alone the odd ones that are like it.
    matches, half = index.vectors(np.array(rows)), places(NEIGHBOURS / 2)
    typical = index.nearest(telling_apart(matches, index.vectors(rejected), index.sample()), half, among=is_open)

    # Matches share most of their neighbours, so each is asked for several times its part.
    near = index.nearest(matches, 8 * half // len(rows) + 1, among=is_open)
    return np.r_[typical, near[~np.isin(near, typical)][:half]]


def places(share: float) -> int:
    return max(1, int(share * settings.POOL_SIZE))
