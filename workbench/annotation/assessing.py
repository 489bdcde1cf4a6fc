"""Assesses a query's people from its latest votes, and weighs those votes again."""

import logging
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from django.db import connection
from django.db.models import F

from labeling.panels import Advice, Judgement, Panel, panel_of
from labeling.reliability import Votes, assess, compared
from workbench.annotation.double_matches import doubt_double_matches
from workbench.annotation.hindsight import votes_without_hindsight
from workbench.annotation.judging import Counted, counted_votes, judgement_of, panel_for
from workbench.annotation.locks import locked
from workbench.annotation.models import Assessment, Query, Tally, Verdict, Voter
from workbench.annotation.queues import queue_of, refresher
from workbench.annotation.records import summed_records
from workbench.annotation.tallies import recount, tallies_of

logger = logging.getLogger(__name__)

# The items that one assessment reads. So its cost does not follow the query's size, and it follows a person who tires.
LATEST, LONGEST_WAITING, LATEST_COMPARED = 1500, 1000, 500
# It is due when this share of that many items has changed, within these bounds.
DUE_SHARE, SOONEST, AT_THE_LATEST = 1 / 8, 12, 200
OTHER_QUERIES_AS_VOTES = 200
RECORD_WORTH_KEEPING = 100  # votes
RISK_WORTH_SAVING, ANSWER_WORTH_SAVING = 0.02, 0.2
SAVED_AT_ONCE = 300

_under_way: set[int] = set()
_under_way_lock = threading.Lock()


def assess_when_due(query: Query) -> None:
    revision, items = Assessment.objects.filter(query=query).values_list("revision", "items").first() or (0, 0)
    enough = int(np.clip(items * DUE_SHARE, SOONEST, AT_THE_LATEST))
    if query.tallies.filter(revision__gt=revision)[enough - 1 :].exists():
        _assess_soon(query)


def assess_for_expert(query: Query) -> None:
    """A few rulings can tell two people apart, and so settle the rest of their disputes after both have gone home."""
    revision = Assessment.objects.filter(query=query).values_list("revision", flat=True).first()
    if query.overlap is None and revision is not None and query.revision > revision:
        if query.tallies.filter(revision__gt=revision, ruling__isnull=False)[SOONEST - 1 :].exists():
            _assess_soon(query)
        else:
            assess_when_due(query)


def _assess_soon(query: Query) -> None:
    with _under_way_lock:
        if query.id not in _under_way:
            _under_way.add(query.id)
            refresher.submit(_assess_in_background, query.id)


def assess_query(query: Query) -> None:
    """The sums are done outside the query's lock. Inside it, each changed tally is counted from its votes again."""
    beliefs = _beliefs(query)
    tallies = _window(query)
    for tally in tallies:
        tally.belief = beliefs.get(tally.item_id, tally.belief)

    votes = counted_votes(query, [tally.item_id for tally in tallies if tally.ruling is None])
    votes |= votes_without_hindsight(query, [tally.item_id for tally in tallies if tally.ruling is not None])
    panel, records = _assessed(query, tallies, votes)
    if not records:
        return

    with locked(query):
        defaults = {"revision": query.revision, "items": len(tallies), "panel": panel.as_json()}
        Assessment.objects.update_or_create(query=query, defaults=defaults)
        for person, record in records.items():
            query.voters.filter(person_id=person).update(record=record.tolist())

    changed = [one for one in tallies if _has_moved(one, judgement_of(query, one, votes[one.item_id], panel))]
    for start in range(0, len(changed), SAVED_AT_ONCE):
        _weigh_again(query, {tally.item_id: tally.belief for tally in changed[start : start + SAVED_AT_ONCE]})


def _assess_in_background(query_id: int) -> None:
    try:
        assess_query(Query.objects.select_related("project__vector_set").get(id=query_id))
    except Exception:
        logger.exception("The people of query %s were not assessed", query_id)
    finally:
        _under_way.discard(query_id)
        connection.close()


def _beliefs(query: Query) -> dict[int, float]:
    queue = queue_of(query)
    with queue.lock:
        queue.catch_up(query)
        beliefs = queue.learner.out_of_fold()[queue.tallied]
        return dict(zip(queue.published.items[queue.tallied].tolist(), beliefs.tolist(), strict=True))


def _window(query: Query) -> list[Tally]:
    tallies = query.tallies.only(
        *("query", "item", "ruling", "was_disputed", "imported_yes", "imported_no"),
        *("belief", "lean", "advice", "answer", "risk"),
    )
    latest = tallies.order_by("-revision")[:LATEST]
    waiting = tallies.filter(missing__gt=0).order_by("revision", "id")[:LONGEST_WAITING]
    shared = tallies.filter(yes__gt=1 - F("no")).order_by("-revision")[:LATEST_COMPARED]
    return list({tally.id: tally for tally in (*latest, *waiting, *shared)}.values())


def _assessed(
    query: Query, tallies: Sequence[Tally], votes: Mapping[int, list[Counted]]
) -> tuple[Panel, dict[int, np.ndarray]]:
    """The panel, and the records to store. Someone with few of these votes keeps the record and voice they had."""
    rows = np.array(
        [
            (number, vote.person, vote.verdict == Verdict.YES)
            for number, tally in enumerate(tallies)
            for vote in votes[tally.item_id]
            if _is_telling(tally, vote)
        ]
    )
    if not len(rows):
        return Panel(), {}

    ids, numbers = np.unique(rows[:, 1], return_inverse=True)
    people = ids.tolist()
    rulings, beliefs = np.array([(tally.ruling, tally.belief) for tally in tallies], dtype=float).T
    beliefs[[_is_hand_picked(tally) for tally in tallies]] = np.nan
    assessment = assess(Votes(rows[:, 0], numbers, rows[:, 2] > 0, rulings, beliefs), _elsewhere(query, people))

    stored = summed_records(query.voters.all(), people)
    # By their votes, and not by the new record: that is empty where the votes cannot tell who is right.
    records = {
        person: record
        for person, record, old, cast in zip(people, assessment.records, stored, np.bincount(numbers), strict=True)
        if cast >= min(RECORD_WORTH_KEEPING, old.sum() / 2)
    }
    panel = panel_of(people, assessment)
    voices = {**panel_for(query).voices, **{person: panel.voices[person] for person in records}}
    return replace(panel, voices=voices), records


def _is_telling(tally: Tally, vote: Counted) -> bool:
    return vote.verdict in (Verdict.YES, Verdict.NO) and (vote.is_gold or not _is_hand_picked(tally))


def _is_hand_picked(tally: Tally) -> bool:
    """An expert who browses rules on the wrong labels only. Counting those rulings would condemn anyone."""
    return tally.ruling is not None and not tally.was_disputed


def _elsewhere(query: Query, people: list[int]) -> np.ndarray:
    """Their records in the project's other queries, cut down: skill carries over only in part."""
    records = summed_records(Voter.objects.filter(query__project_id=query.project_id).exclude(query=query), people)
    return records / np.maximum(compared(records) / OTHER_QUERIES_AS_VOTES, 1)[:, None, None]


def _has_moved(tally: Tally, now: Judgement) -> bool:
    return (
        (tally.lean, Advice(tally.advice), tally.answer is None) != (now.lean, now.advice, now.answer is None)
        or abs((tally.answer or 0) - (now.answer or 0)) > ANSWER_WORTH_SAVING
        or abs(tally.risk - now.risk) > RISK_WORTH_SAVING
    )


def _weigh_again(query: Query, beliefs: Mapping[int, float | None]) -> None:
    with locked(query):
        tallies = tallies_of(query, beliefs)
        for item, tally in tallies.items():
            tally.belief = beliefs[item]

        seen = query.revision
        recount(query, list(tallies.values()))
        # What an assessment changes is no news to the next one.
        Assessment.objects.filter(query=query, revision=seen).update(revision=query.revision)
        doubt_double_matches(query, beliefs)
