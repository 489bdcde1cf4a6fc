"""How useful each piece of work would be, if one person did its next page."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from django.db.models import Exists, OuterRef

from labeling.stopping import LONG_DRY_RUN, suggests_stopping
from labeling.teaching import has_settled
from workbench.annotation.models import Query
from workbench.annotation.tallies import current_dry_run
from workbench.annotation.waiting import check_in, waiting_for
from workbench.assigning.pieces import Piece
from workbench.catalog.models import OFFERED
from workbench.projects.models import Person
from workbench.teaching.filters import items_kept
from workbench.teaching.models import Round

PAGE = 12
# A piece's worth. An opinion that is waited for finishes a label, and only some people can give it.
YIELDS, PAGE_OF_OPINIONS = 1, 2
PLACE = 0.6  # what is left of a worth, for each worthwhile piece that comes before it in the order
MARGIN = 1.5  # by which other work must be better. One place in the order is enough.


@dataclass(frozen=True)
class Prospect:
    piece: Piece
    worth: float
    weight: float

    @property
    def score(self) -> float:
        return self.worth * self.weight

    @property
    def is_worthwhile(self) -> bool:
        return self.worth >= YIELDS


def prospects(pieces: Iterable[Piece], person: Person) -> Iterator[Prospect]:
    """Of the pieces in their order, those with something left for this person, until the rest are clearly beaten."""
    weight, best = 1.0, 0.0
    for piece in pieces:
        if weight * (YIELDS + PAGE_OF_OPINIONS) * MARGIN < best:
            return

        worths = [worth for query in piece.queries if (worth := _worth(query, person)) is not None]
        if worths:
            yield (prospect := Prospect(piece, max(worths), weight))
            best = max(best, prospect.score)
            weight *= PLACE if prospect.is_worthwhile else 1


def _worth(query: Query, person: Person) -> float | None:
    """None if it has nothing for them. No pool or learner is loaded to find that out."""
    lent = Counter(query.held_tasks.exclude(person=person).values_list("item_id", flat=True))
    waiting = len(waiting_for(check_in(query, person), PAGE, held=lent, own=()))
    has_fresh = _has_fresh(query, lent)
    if not (waiting or has_fresh):
        return None

    return YIELDS * (has_fresh and _yields(query)) + PAGE_OF_OPINIONS * waiting / PAGE


def _yields(query: Query) -> bool:
    """Matches still come, and a model that is being taught still changes its mind."""
    latest = Round.objects.filter(query=query).first() if query.goal == Query.Goal.TEACH else None
    if latest and latest.is_over and has_settled(changed=latest.changed, matches=latest.matches):
        return False
    return not suggests_stopping(current_dry_run(query, at_most=LONG_DRY_RUN))


def _has_fresh(query: Query, lent: Counter[int]) -> bool:
    full = [item for item, holders in lent.items() if holders >= (query.overlap or 1)]
    if query.filters:
        kept = np.setdiff1d(items_kept(query), full, assume_unique=True)
        return len(kept) > query.tallies.count() or not np.isin(kept, list(query.tallies.values_list("item_id"))).all()

    untallied = query.project.items.filter(~Exists(query.tallies.filter(item=OuterRef("id"))), **OFFERED)
    return untallied.exclude(id__in=full).exists()
