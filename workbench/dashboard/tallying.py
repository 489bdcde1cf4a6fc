"""What a query's tallies add up to."""

from dataclasses import dataclass

import numpy as np

from labeling.agreement import alpha
from workbench.annotation.models import Query
from workbench.dashboard.keeping import until_changed

CURVE_POINTS = 40
LATELY = 100  # items


@dataclass(frozen=True)
class Totals:
    seen: int
    labels: int
    matches: int
    found_lately: int
    curve: list[list[int]]  # items seen, and the matches among them
    agreement: float | None
    compared: int  # the items that have two or more yes or no votes

    @property
    def seen_lately(self) -> int:
        return min(self.seen, LATELY)

    @property
    def others(self) -> int:
        return self.labels - self.matches

    @property
    def undecided(self) -> int:
        return self.seen - self.labels


def totals_of(query: Query) -> Totals:
    return until_changed("totals", [query], lambda: _count(query))


def _count(query: Query) -> Totals:
    seen = query.tallies.exclude(yes=0, no=0, unsure=0, ruling=None, match=None).order_by("id")
    rows = np.array(list(seen.values_list("yes", "no", "match")), dtype=float).reshape(-1, 3)
    votes, match = rows[:, :2], rows[:, 2]  # no label reads as NaN

    found = np.cumsum([False, *(match == 1)])
    steps = np.unique(np.linspace(0, len(rows), CURVE_POINTS, dtype=int))
    return Totals(
        seen=len(rows),
        labels=int(np.isfinite(match).sum()),
        matches=int(found[-1]),
        found_lately=int((match[-LATELY:] == 1).sum()),
        curve=np.column_stack([steps, found[steps]]).tolist(),
        agreement=alpha(votes),
        compared=int((votes.sum(axis=1) >= 2).sum()),
    )
