"""Opens the disputes that votes alone do not show, and closes them when their grounds are gone.

This runs when an expert asks for disputes, and never while someone votes.
"""

import time
from collections.abc import Collection, Sequence
from itertools import zip_longest

from labeling.consensus import Cause, Source
from labeling.doubts import Standing, Suspicion, Twins, doubts, trusts_learner
from workbench.annotation.assessing import assess_for_expert
from workbench.annotation.judging import at_work, counted_votes, panel_for
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, Tally
from workbench.annotation.tallies import dispute_abandoned_ties, set_doubts
from workbench.projects.models import Project
from workbench.review.labelled import JUDGED
from workbench.review.models import Flag, Scan
from workbench.review.scanning import changed_blocks, scan_block

SECONDS_TO_SCAN = 4  # for one request. The next goes on where it stopped
MOST_FINDINGS = 1000  # of each kind that one query weighs
FOUND = (Cause.TWIN, Cause.LEARNER)


def bring_up_to_date(project: Project) -> None:
    deadline = time.monotonic() + SECONDS_TO_SCAN
    queries = list(project.queries.filter(replaced_by=None).select_related("project__vector_set").order_by("id"))
    for query in queries:
        dispute_abandoned_ties(query)
        assess_for_expert(query)

    # The queries take turns, so that a large one does not keep the others waiting.
    blocks = ([(query, block) for block in changed_blocks(query)] for query in queries)
    for query, block in (step for turn in zip_longest(*blocks) for step in turn if step):
        scan_block(query, block)
        if time.monotonic() > deadline:
            break

    for query in queries:
        if query.overlap is None and _changes(query):
            _apply_changes(query)


def twins_in(query: int) -> list[Twins]:
    """The likest first."""
    found = Scan.objects.filter(query=query).values_list("twins", flat=True)
    return sorted((Twins(*pair) for pairs in found for pair in pairs), key=lambda pair: -pair.likeness)


def _apply_changes(query: Query) -> None:
    with locked(query):
        before = query.revision
        if changes := _changes(query):
            set_doubts(query, changes)
            # A doubt changes no label, and so calls for no new scan.
            query.scans.filter(revision=before).update(revision=query.revision)


def _changes(query: Query) -> dict[int, Cause | None]:
    """By item id. A ruled tally keeps its doubt, which is how the learner's record is known."""
    twins, suspicions = twins_in(query.id)[:MOST_FINDINGS], _suspicions(query)
    named = {*(one.subject for one in suspicions), *(tally for pair in twins for tally in pair[:2])}
    tallies = list(Tally.objects.filter(JUDGED, id__in=named))
    causes = doubts(_standings(query, tallies), twins, suspicions, is_trusted=bool(named) and _is_trusted(query))

    changes: dict[int, Cause | None] = {}
    for tally, item in query.tallies.filter(disputed=True, doubt__in=FOUND).values_list("id", "item_id"):
        if tally not in causes:
            changes[item] = None
    for one in tallies:
        if one.doubt in ("", *FOUND) and causes.get(one.id, one.doubt) != one.doubt:
            changes[one.item_id] = causes[one.id]

    # Another cause may have stood in a flag's place, and have gone since.
    flags = Flag.objects.filter(answer=None, tally__query=query, tally__ruling=None)
    flagged = flags.filter(tally__doubt__in=("", *FOUND)).values_list("tally__item_id", flat=True)
    return changes | dict.fromkeys(flagged, Cause.FLAG)


def _suspicions(query: Query) -> list[Suspicion]:
    found = [Suspicion(*one) for some in query.scans.values_list("suspicions", flat=True) for one in some]
    return sorted(found, key=lambda one: -one.gap)[:MOST_FINDINGS]


def _standings(query: Query, tallies: Sequence[Tally]) -> dict[int, Standing]:
    waiting = _waiting_for_teammates(query, [tally.item_id for tally in tallies if tally.missing])
    return {
        tally.id: Standing(tally.match, _backing(tally), tally.source == Source.EXPERT, tally.item_id in waiting)
        for tally in tallies
        if tally.match is not None
    }


def _backing(tally: Tally) -> int:
    """In votes. An imported label was someone's finished work, and only what is overwhelming speaks against it."""
    return max(tally.agreeing, 2 * bool(tally.imported))


def _waiting_for_teammates(query: Query, items: Collection[int]) -> set[int]:
    if not items:
        return set()

    crew, votes = at_work(query, panel_for(query)), counted_votes(query, items)
    return {item for item in items if crew - {vote.person for vote in votes[item]}}


def _is_trusted(query: Query) -> bool:
    ruled = query.tallies.filter(ruling__isnull=False, doubt=Cause.LEARNER).values_list("ruling", "yes", "no")
    upheld = [ruling == (yes > no) for ruling, yes, no in ruled]
    return trusts_learner(upheld=sum(upheld), overturned=len(upheld) - sum(upheld))
