"""Keeps sums between visits. Most queries are not being voted on, and need no counting again."""

from collections.abc import Callable, Sequence
from typing import Any

from workbench.annotation.models import Query

_kept: dict[tuple[str, int], tuple[object, Any]] = {}


def until_changed[Sum](name: str, queries: Sequence[Query], count: Callable[[], Sum]) -> Sum:
    """Each change to a query's tallies raises its revision, in whichever process it is made."""
    # Ids alone would not do: a restored or new database counts from the same numbers.
    state = [(query.id, query.created, query.revision) for query in queries]
    key = name, queries[0].id

    kept_state, kept = _kept.get(key, (None, None))
    if kept is None or kept_state != state:
        kept = count()
        _kept[key] = state, kept
    return kept
