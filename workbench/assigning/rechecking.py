"""Puts a new query in an old one's place, and has the old one's items judged first."""

from contextlib import suppress

import numpy as np
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_noop

from labeling.consensus import Cause
from labeling.sampling import Reason
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, Tally
from workbench.annotation.tallies import ask_for_votes
from workbench.assigning.controls import put_in_order
from workbench.assigning.models import Retirement
from workbench.assigning.pieces import Piece, pieces_of
from workbench.audits.models import UNDER_WAY
from workbench.audits.running import cancel_audit
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.projects.changes import log_change
from workbench.projects.models import Person
from workbench.proposals.models import Link, Proposal
from workbench.search.models import Key
from workbench.teaching.filters import items_kept

RECHECK = "recheck"
BATCH = 1000  # items under one lock, for which votes wait
ITEMS_IN_A_STEP = 20_000


def answered(query: Query) -> QuerySet[Tally]:
    """What people have judged, or had judged under a meaning before this one."""
    is_judged = Q(yes__gt=0) | Q(no__gt=0) | Q(match__isnull=False) | Q(cause=Cause.IMPORT)
    return query.tallies.filter(is_judged | Q(wanted_for=Reason.RECHECK))


def replace_query(old: Query, piece: Piece, *, author: Person, text: str, key: Key) -> Query:
    """The new one has all the old one's settings. The caller holds the project's queries."""
    put_in_order(pieces_of(old.project))  # Among equal ranks the newest would go last.
    if piece.first.state == Query.State.CLOSED:
        piece.rows.update(state=Query.State.OPEN, closed_at_item=None)

    key.save()
    new = Query.objects.get(id=old.id)
    new.pk, new._state.adding = None, True
    new.text, new.key, new.author, new.revision = text, key, author, 0
    new.save()
    new.assignees.set(piece.assignees)

    Query.objects.filter(id=old.id).update(replaced_by=new, state=Query.State.CLOSED, class_set=None)
    Retirement.objects.create(key_id=old.key_id)
    for model in (Proposal, Link):
        model.objects.filter(query=old).update(query=new)

    words = gettext_noop("Replaced the query “%(old)s” with “%(text)s”, to recheck its labels.")
    log_change(old.project_id, words, old=old.text, text=text)
    queue_job(project=old.project, kind=RECHECK, subject=new.id, title=gettext_noop("Recheck"))
    return new


def start_recheck(query: Query) -> None:
    """The first items are there at once, so that nobody waits for the job. The old query's audit ends."""
    _ask(query, _still_to_ask(query)[:BATCH])
    for audit in query.replaces.audits.filter(state__in=UNDER_WAY):
        with suppress(Refusal):  # It has just finished.
            cancel_audit(audit)


def recheck_step(job: Job, progress: Progress) -> bool:
    query = Query.objects.select_related("project__vector_set").get(id=job.subject)
    items = _still_to_ask(query)
    for start in range(0, min(len(items), ITEMS_IN_A_STEP), BATCH):
        progress.report(gettext_noop("Queuing labels"), start, len(items))
        _ask(query, items[start : start + BATCH])
    return len(items) <= ITEMS_IN_A_STEP


def _still_to_ask(query: Query) -> list[int]:
    """Matches first. Those that the new filters shut out are not asked."""
    rows = answered(query.replaces).order_by("id").values_list("item_id", "match")
    items = np.array([item for item, _ in sorted(rows, key=lambda row: not row[1])], dtype=np.int64)

    is_wanted = ~np.isin(items, list(query.tallies.values_list("item_id", flat=True)))
    if query.filters:
        is_wanted &= np.isin(items, items_kept(query))
    return items[is_wanted].tolist()


def _ask(query: Query, items: list[int]) -> None:
    if items:
        with locked(query):
            ask_for_votes(query, dict.fromkeys(items, query.overlap or 1), reason=Reason.RECHECK)
