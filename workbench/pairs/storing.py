"""Writes pairs and their items, in short transactions."""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import F

from retrieval.change.grids import change_between, shared_cells
from workbench.catalog.items import free_names, note_changes
from workbench.catalog.models import Item, Pair, VectorSet
from workbench.catalog.vector_sets import own_grids
from workbench.pairs.sides import Side

AT_ONCE = 1000
LEAST_SHARED = 0.2  # of the cells, in which both dates must have data
FACTS = ("before_row", "after_row", "before_date", "after_date", "place", "skips_dates")


class Wanted(NamedTuple):
    name: str
    before: Side
    after: Side
    before_date: str
    after_date: str
    place: str = ""
    skips_dates: bool = False

    @property
    def key(self) -> tuple[int, int]:
        return self.before.item, self.after.item

    @property
    def facts(self) -> tuple[object, ...]:
        """In the order of `FACTS`."""
        return self.before.row, self.after.row, self.before_date, self.after_date, self.place, self.skips_dates


def store_pairs(vector_set: VectorSet, wanted: Sequence[Wanted]) -> list[Wanted]:
    """Returns those that now stand. Two chips with hardly any ground in common make no pair."""
    live = vector_set.pairs.filter(item__retired=False)
    columns = ("before_id", "after_id", "item__name", "item__file_id", *FACTS)
    stored = {(before, after): tuple(rest) for before, after, *rest in live.values_list(*columns).iterator()}

    differing = [one for one in wanted if stored.get(one.key) != (one.name, one.after.file, *one.facts)]
    grid_set, left_out = own_grids(vector_set), set()
    for some in batched(differing, AT_ONCE, strict=False):
        before, after = (grid_set.read(rows) for rows in np.array([one.facts[:2] for one in some]).T)
        is_shared = shared_cells(before, after).mean(axis=-1) >= LEAST_SHARED
        changes = zip(some, change_between(before, after).tolist(), is_shared, strict=True)
        left_out |= {one.key for one, shares in zip(some, is_shared, strict=True) if not shares}
        _write(vector_set, {one: change for one, change, shares in changes if shares})

    vector_set.refresh_from_db(fields=["pair_count", "revision", "vacancy_revision"])
    return [one for one in wanted if one.key not in left_out]


def retire_pairs(vector_set: VectorSet, items: Sequence[int]) -> None:
    for some in batched(items, AT_ONCE, strict=False):
        with transaction.atomic():
            Item.objects.filter(id__in=some).update(retired=True)
            note_changes(vector_set.project_id)


@transaction.atomic
def _write(vector_set: VectorSet, changes: dict[Wanted, float]) -> None:
    if not changes:
        return

    count = VectorSet.objects.select_for_update().get(id=vector_set.id).pair_count
    near = Pair.objects.filter(before_id__in={one.before.item for one in changes}).select_related("item")
    known = {(pair.before_id, pair.after_id): pair for pair in near}

    pairs = [known.get(one.key) or Pair(item=Item(kind=Item.Kind.PAIR), vector_set=vector_set) for one in changes]
    for pair, (one, change) in zip(pairs, changes.items(), strict=True):
        vars(pair).update(zip(FACTS, one.facts, strict=True), before_id=one.before.item, after_id=one.after.item)
        vars(pair.item).update(name=one.name, chip_id=one.after.chip, file_id=one.after.file, retired=False)
        pair.change, pair.item.project_id = change, vector_set.project_id

    # Whatever holds one of these names gives it up, and one that is still wanted takes its own again.
    names = [one.name for one in changes]
    free_names(Item.objects.filter(project_id=vector_set.project_id, name__in=names))
    old, new = [pair for pair in pairs if pair.item.pk], [pair for pair in pairs if not pair.item.pk]
    if old:
        Item.objects.bulk_update([pair.item for pair in old], ["name", "chip", "file", "retired"])
        Pair.objects.bulk_update(old, [*FACTS, "change"])
        note_changes(vector_set.project_id)

    Item.objects.bulk_create(pair.item for pair in new)
    for row, pair in enumerate(new, start=count):
        pair.row = row
    Pair.objects.bulk_create(new)
    VectorSet.objects.filter(id=vector_set.id).update(pair_count=count + len(new), revision=F("revision") + 1)
