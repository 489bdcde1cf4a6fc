"""Brings a project's pairs into line with its chips. A pair keeps its item, and so its votes, while both sides last."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from retrieval.change.folders import first_day
from workbench.catalog.models import Item, VectorSet
from workbench.catalog.vector_sets import own_grids
from workbench.pairs.couples import BETWEEN, Couple, couples_of
from workbench.pairs.sides import Side, sides_of
from workbench.pairs.storing import Wanted, retire_pairs, store_pairs
from workbench.pairs.unmatched import note_unmatched


def make_pairs(vector_set: VectorSet) -> None:
    project, grid_set = vector_set.project, own_grids(vector_set)
    # Read first, so that a pair which another ingest makes meanwhile is not taken for one that is no longer wanted.
    stored = list(vector_set.pairs.filter(item__retired=False).values_list("item_id", "before_id", "after_id"))
    found = sides_of(vector_set, Item.windows.filter(project=project))
    sides, couples = {side.item: side for side in found if side.row < grid_set.count}, couples_of(project)

    wanted = {one.key: one for one in (*_of_couples(couples, found), *_of_successive_dates(vector_set, sides))}
    wanted = {key: one for key, one in wanted.items() if key[0] in sides and key[1] in sides}
    for _item, before, after in stored:
        if (
            (before, after) not in wanted
            and before in sides
            and after in sides
            and _follows(sides[before], sides[after])
        ):
            wanted[before, after] = of_one_place(sides[before], sides[after], skips_dates=True)

    retire_pairs(vector_set, [item for item, *key in stored if tuple(key) not in wanted])
    made = store_pairs(vector_set, list(wanted.values()))
    note_unmatched(
        project,
        paired={side.file for one in made for side in (one.before, one.after)},
        coupled={file for couple in couples for file in couple[1:]},
        dated={side.file for side in found if side.date},
    )


def of_one_place(before: Side, after: Side, *, skips_dates: bool) -> Wanted:
    name = f"{before.file_name}{BETWEEN}{after.file_name}{after.suffix}"
    return Wanted(name, before, after, before.date, after.date, after.place, skips_dates)


def _of_couples(couples: Sequence[Couple], sides: Sequence[Side]) -> Iterator[Wanted]:
    by_file: dict[int, dict[object, Side]] = defaultdict(dict)
    for side in sides:
        by_file[side.file][side.spot] = side

    for couple in couples:
        for spot, after in by_file[couple.after].items():
            if before := by_file[couple.before].get(spot):
                # A number in the name that both files share is no date of either.
                tells_apart = bool(before.date) and before.date < after.date
                first, last = (side.date if side.is_date_stated or tells_apart else "" for side in (before, after))
                yield Wanted(couple.name + after.suffix, before, after, first, last)


def _of_successive_dates(vector_set: VectorSet, sides: dict[int, Side]) -> Iterator[Wanted]:
    """So each change is in one pair, and a new date adds one pair to each place."""
    places: dict[str, dict[object, list[Side]]] = defaultdict(lambda: defaultdict(list))
    for side in sides.values():
        if side.place and side.date:
            places[side.place][first_day(side.date)].append(side)

    grid_set = own_grids(vector_set)

    def fullest(rivals: list[Side]) -> Side:
        """Where tiles of one day overlap."""
        if len(rivals) == 1:
            return rivals[0]
        return rivals[grid_set.read(np.array([side.row for side in rivals])).any(axis=-1).sum(axis=-1).argmax()]

    for days in places.values():
        for before, after in pairwise(sorted(map(fullest, days.values()), key=lambda side: side.date)):
            yield of_one_place(before, after, skips_dates=False)


def _follows(before: Side, after: Side) -> bool:
    return bool(before.place and before.date) and before.place == after.place and before.date < after.date
