"""Writes the model's labels, in rounds through the archive. Any number of processes may work on one round."""

import math
import time

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext_noop

from labeling.sampling import Reason
from labeling.teaching import LATEST_ANSWERS, can_label, margins
from workbench.annotation.models import Query
from workbench.annotation.pools import sought_stamp
from workbench.jobs.progress import Progress
from workbench.teaching.judging import Judge, Part
from workbench.teaching.models import ModelLabel, Round

STAGE = gettext_noop("Labelling the archive, part by part")
ROWS_AT_ONCE = 500  # on SQLite, votes wait while these are written


def round_of(query_id: int) -> Round:
    return Round.objects.get_or_create(query_id=query_id)[0]


def round_needed(query_id: int) -> int | None:
    """The round after which the labels will follow from all that is known now. None if they already do."""
    latest = round_of(query_id)
    if latest.stamp != _stamp(Query.objects.select_related("project__vector_set").get(id=query_id)):
        return latest.number + 1
    return None if latest.is_over else latest.number


def work_through(query_id: int, needed: int, progress: Progress, *, seconds: float = math.inf) -> bool:
    """Says whether that round is over. One that is under way is finished first, so steady voting starves nobody."""
    deadline, judge, judges_round = time.monotonic() + seconds, None, 0
    while (latest := round_of(query_id)).number - (not latest.is_over) < needed:
        if time.monotonic() > deadline:
            return False

        # A judge must be younger than the round, or it might lack answers that the round's stamp promises.
        if latest.is_over or judge is None or judges_round != latest.number:
            judge, judges_round = Judge(query_id), latest.number

        if latest.is_over:
            judges_round += _deal(latest, judge, number=latest.number + 1, stamp=_stamp(judge.query))
        elif parts_to_label(judge) > latest.parts:  # The archive has grown, and a part would not fit a pool.
            _deal(latest, judge)
        else:
            progress.report(STAGE, latest.done, latest.parts)
            _label_next_part(latest, judge)
    return True


def parts_to_label(judge: Judge) -> int:
    return judge.count_parts() if can_label(judge.answers.values()) else 1


def _stamp(query: Query) -> str:
    return f"{query.revision} {query.project.vector_set.revision} {sought_stamp(query)}"


def _unmoved(latest: Round) -> QuerySet[Round]:
    """Empty once someone else has taken the round further."""
    return Round.objects.filter(query_id=latest.query_id, number=latest.number, parts=latest.parts, done=latest.done)


def _deal(latest: Round, judge: Judge, **new: object) -> int:
    """Starts from the first part. Returns 0 if someone else was quicker."""
    return _unmoved(latest).update(parts=parts_to_label(judge), done=0, matches=0, changed=0, **new)


def _label_next_part(latest: Round, judge: Judge) -> None:
    matches = changed = 0
    if can_label(judge.answers.values()):
        part = judge.part(latest.done, latest.parts)
        now = margins(part.learner)[part.is_own]
        _write(latest, part.items[part.is_own], now)

        earlier = _without_latest_answers(part, judge.query)
        matches, changed = int((now > 0).sum()), int(((now > 0) != (earlier > 0)).sum())

    with transaction.atomic():
        counts = {"matches": F("matches") + matches, "changed": F("changed") + changed}
        if _unmoved(latest).update(done=latest.done + 1, **counts) and latest.done + 1 == latest.parts:
            ModelLabel.objects.filter(query_id=latest.query_id, round__lt=latest.number).delete()


def _without_latest_answers(part: Part, query: Query) -> np.ndarray:
    # An audit's random items are easy, and would make any model look settled.
    answered = query.tallies.exclude(answer=None).exclude(wanted_for=Reason.AUDIT).order_by("-id")
    latest = list(answered.values_list("item_id", flat=True)[:LATEST_ANSWERS])
    part.learner.learn(dict.fromkeys(np.flatnonzero(np.isin(part.items, latest)).tolist()))
    return margins(part.learner)[part.is_own]


def _write(latest: Round, items: np.ndarray, their_margins: np.ndarray) -> None:
    for start in range(0, len(items), ROWS_AT_ONCE):
        some = slice(start, start + ROWS_AT_ONCE)
        rows = [
            ModelLabel(query_id=latest.query_id, item_id=item, says_yes=by > 0, sureness=abs(by), round=latest.number)
            for item, by in zip(items[some].tolist(), their_margins[some].tolist(), strict=True)
        ]
        with transaction.atomic():
            if not _unmoved(latest).select_for_update().first():
                return
            fields = ["says_yes", "sureness", "round"]
            ModelLabel.objects.bulk_create(
                rows, update_conflicts=True, unique_fields=["query", "item"], update_fields=fields
            )
