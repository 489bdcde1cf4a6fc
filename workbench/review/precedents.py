"""The settled images that are most like a disputed one, on both sides."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labeling.consensus import Source
from labeling.doubts import centred
from workbench.annotation.models import Query, Tally
from workbench.review.labelled import JUDGED, Labelled, sample_of

SHOWN = 4
SEARCHED = 2000  # of the latest labels of each kind


class Precedents(NamedTuple):
    matches: list[Tally]
    rejected: list[Tally]


def precedents_of(tallies: Sequence[Tally]) -> dict[int, Precedents]:
    """By tally id."""
    nearest: dict[tuple[int, bool], list[int]] = defaultdict(list)
    for query in {tally.query for tally in tallies}:
        own = Labelled.read(query, Tally.objects.filter(id__in=[one.id for one in tallies if one.query == query]))
        sample = sample_of(query.project.vector_set)
        for match in (True, False):
            settled = _settled(query, match)
            likeness = centred(own.vectors(), sample) @ centred(settled.vectors(), sample).T
            for tally, row in zip(own.ids.tolist(), likeness, strict=True):
                ranked = settled.ids[np.argsort(-row)]
                nearest[tally, match] = ranked[ranked != tally][:SHOWN].tolist()

    found = Tally.objects.select_related("item__chip__scene").in_bulk({one for ids in nearest.values() for one in ids})
    return {
        tally.id: Precedents(*([found[one] for one in nearest[tally.id, match]] for match in (True, False)))
        for tally in tallies
    }


def _settled(query: Query, match: bool) -> Labelled:
    """One person's word serves only where too few labels have more behind them."""
    labels = query.tallies.filter(JUDGED, match=match, disputed=False).order_by("-id")
    firm = Labelled.read(query, labels.filter(source__in=[Source.EXPERT, Source.CONSENSUS]), at_most=SEARCHED)
    return firm if len(firm) > 4 * SHOWN else Labelled.read(query, labels, at_most=SEARCHED)
