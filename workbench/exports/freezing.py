"""Copies all that an export holds out of the database, as it stands at one moment.

Images may then take hours to draw, while the database goes on with no reader holding it back.
"""

import heapq
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet, Value
from django.utils.translation import gettext_noop

from labeling.formats.folders import Folder
from labeling.formats.samples import Caption, Label, Origin, Query, Sample
from labeling.formats.spools import ROWS_AT_ONCE, Spool, batches
from workbench.captions.decisions import Said, shows_change
from workbench.exports.choices import Selection
from workbench.exports.origins import origins_of
from workbench.exports.people import Names
from workbench.jobs.progress import Progress

STAGE = gettext_noop("Reading labels")
IS_IMPORTED = ExpressionWrapper(Q(yes=0, no=0, ruling=None), BooleanField())
# Whether each is imported and disputed: of people's labels, and of the model's.
MARKS: list[tuple[Any, Any]] = [(IS_IMPORTED, "disputed"), (Value(False), Value(False))]
DECIMALS = 3


@dataclass(frozen=True)
class Frozen:
    """Each spool is in the order of its items' ids, which lead its rows."""

    items: Spool
    labels: list[Spool]
    captions: Spool
    query_ids: set[int]  # that have labels here
    has_places: bool

    def samples(self, queries: Mapping[int, Query], names: Names, without: Container[int]) -> Iterator[Sample]:
        labels = _ByItem(heapq.merge(*self.labels, key=itemgetter(0, 1)))
        captions = _ByItem(self.captions)
        for item, name, origin, before, footprint, field, is_changed in self.items:
            sample = Sample(item, name, Origin(*origin), before and Origin(*before), footprint, field)
            sample.labels = [Label(queries[row[1]], *row[2:]) for row in labels.take(item)]
            sample.captions = [Caption._make([*row[1:-1], names.get(row[-1])]) for row in captions.take(item)]
            if before:
                sample.is_changed = _is_changed(sample) if is_changed is None else is_changed
            if item not in without:
                yield sample


def freeze(selection: Selection, folder: Folder, progress: Progress) -> Frozen:
    """Call it inside `one_moment`."""
    items, query_ids, has_places = Spool(folder.scratch), set[int](), False
    for rows in batches(origins_of(selection.project, selection.items, "stated__is_changed")):
        has_places = has_places or any(row[4] for row in rows)
        progress.report(STAGE, len(items.extend(rows)))

    spools = [Spool(folder.scratch) for _ in selection.labels]
    for spool, labels, more in zip(spools, selection.labels, MARKS, strict=False):
        found = labels.order_by("item_id", "query_id")
        for rows in batches(_stream(found.values_list("item_id", "query_id", "match", "source", "confidence", *more))):
            query_ids.update(map(itemgetter(1), rows))
            spool.extend((*row[:4], row[4] and round(row[4], DECIMALS), *row[5:]) for row in rows)
            progress.report(STAGE, len(spool))

    texts = selection.captions.order_by("item_id", "id").values_list(
        "item_id", "text", "language", "review_state", "model", "is_changed", "author"
    )
    return Frozen(items, spools, Spool(folder.scratch).extend(_stream(texts)), query_ids, has_places)


class _ByItem:
    def __init__(self, rows: Iterable[list[Any]]) -> None:
        self._groups = ((item, list(its_rows)) for item, its_rows in groupby(rows, itemgetter(0)))
        self._next = next(self._groups, None)

    def take(self, item: int) -> list[list[Any]]:
        """Every item is asked for, in order."""
        if not self._next or self._next[0] != item:
            return []
        rows, self._next = self._next[1], next(self._groups, None)
        return rows


def _stream(rows: QuerySet[Any, Any]) -> Iterator[Any]:
    return rows.iterator(ROWS_AT_ONCE)


def _is_changed(sample: Sample) -> bool | None:
    """A rejection does not say that nothing changed."""
    captions = (Said(one.text, one.is_changed, not one.is_unreviewed) for one in sample.captions)
    return shows_change([*captions, *(Said(one.query.look) for one in sample.labels if one.match and one.query.look)])
