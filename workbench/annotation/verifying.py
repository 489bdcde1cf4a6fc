"""Derives everything again from the votes, and compares."""

from collections import Counter
from collections.abc import Iterator
from copy import copy

from django.db import transaction

from workbench.annotation.locks import locked
from workbench.annotation.models import Query, Tally, Task, Vote
from workbench.annotation.tallies import STORED, derive
from workbench.annotation.unusable import lock_flags, unusable_votes
from workbench.annotation.votes import Ballot, supersede
from workbench.projects.models import Project


def faults(project: Project) -> Iterator[str]:
    for query in project.queries.all():
        # A vote that arrives between two reads looks like a fault, so faults are confirmed under the lock.
        if any(_query_faults(query)):
            with locked(query):
                confirmed = list(_query_faults(query))
            yield from (f"In the query {query.text!r}, {fault}" for fault in confirmed)

    if _wrongly_flagged(project):
        with transaction.atomic():
            lock_flags(project.id)
            items = sorted(_wrongly_flagged(project))
        yield from (f"Whether item {item} is unusable does not follow from its votes." for item in items)


def _wrongly_flagged(project: Project) -> set[int]:
    flagged = set(project.items.filter(unusable=True).values_list("id", flat=True))
    return flagged ^ set(unusable_votes(project.id).values_list("item_id", flat=True))


def _query_faults(query: Query) -> Iterator[str]:
    votes = list(Vote.objects.filter(task__query=query).order_by("id").values_list("task_id", "verdict", "seq"))
    stored = list(query.tasks.values_list("id", "item_id", "set_aside", "verdict", "seq"))

    tasks = {task: Task(id=task, item_id=item, set_aside=set_aside) for task, item, set_aside, *_ in stored}
    voted = supersede(tasks, (Ballot(*vote) for vote in votes))
    for task, *_, verdict, seq in stored:
        if (verdict, seq) != (tasks[task].verdict, tasks[task].seq):
            yield f"task {task} does not show the vote that stands."

    tallies = {tally.item_id: tally for tally in query.tallies.all()}
    for item in {task.item_id for task in voted} - set(tallies):
        yield f"item {item} has votes and no tally."

    derived = [copy(tally) for tally in tallies.values()]
    derive(query, derived, Counter((task.item_id, task.verdict) for task in voted if not task.set_aside))
    for tally in derived:
        is_backed = tally.agreeing <= (tally.yes if tally.lean else tally.no)
        if not is_backed or _values(tally) != _values(tallies[tally.item_id]):
            yield f"the label of item {tally.item_id} does not follow from its votes."

    labels = {tally.item_id: tally.match for tally in derived if tally.match is not None}
    if labels != dict(query.key.keyed_items.values_list("item_id", "match")):
        yield "search does not have the labels as they stand."


def _values(tally: Tally) -> list[object]:
    return [getattr(tally, field) for field in STORED]
