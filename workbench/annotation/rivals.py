"""In a class set, a yes to one query is a no to the rest."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from django.utils import timezone

from labeling.sampling import Reason
from workbench.annotation.claims import release
from workbench.annotation.double_matches import doubt_double_matches
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, Task, Verdict, Vote
from workbench.annotation.votes import Ballot, cast_votes
from workbench.projects.models import Person

UNDECIDED = ("", Verdict.UNSURE)

# One person's tasks on one item, one for each class.
Sheet = list[Task]


class Mark(NamedTuple):
    """A ballot whose task may not be saved yet."""

    task: Task
    verdict: str
    seq: int


def cast_with_rivals(*, query: Query, person: Person, ballots: Sequence[Ballot]) -> list[Task]:
    """Votes in one query, with all that they imply for the rest of its class set."""
    if query.class_set_id is None:
        return cast_votes(query=query, person=person, ballots=ballots)

    with locked(query):
        before = {task.id: task for task in Task.objects.filter(id__in={ballot.task for ballot in ballots})}
        tasks = cast_votes(query=query, person=person, ballots=ballots)
        changed = [task.item_id for task in tasks if task.seq != before[task.id].seq]

        classes = [query, *query.rivals]
        sheets = sheets_of(classes, person, changed).values()
        marks = [mark for sheet in sheets for mark in _implied(sheet, was=before[sheet[0].id].verdict)]
        cast_marks(classes, person, marks)

        # A withdrawal renews the lease, and these were never on the person's page.
        freed = [mark.task for mark in marks if mark.verdict == Verdict.WITHDRAWN]
        for rival in {task.query for task in freed}:
            release(query=rival, person=person, tasks=[task.id for task in freed])

        doubt_double_matches(query, changed)
        standing = {sheet[0].id: sheet[0] for sheet in sheets}
    return [standing.get(task.id, task) for task in tasks]


def sheets_of(classes: Sequence[Query], person: Person, items: Collection[int]) -> dict[int, Sheet]:
    """By item id, in the order of `classes`. A task that was never lent is not saved yet."""
    # The person is left out of the filter: with it, SQLite walks all of their tasks.
    found = Task.objects.filter(query__in=classes, item_id__in=items)
    stored = {(task.query_id, task.item_id): task for task in found if task.person_id == person.id}

    new = {"person": person, "reason": Reason.RIVAL, "lease_ends": timezone.now()}
    return {
        item: [stored.get((query.id, item)) or Task(query=query, item_id=item, **new) for query in classes]
        for item in items
    }


def overrule(task: Task, verdict: str, seq: int) -> Mark:
    """A mark that leaves `verdict` standing, though the task may have had a vote of its own with a higher seq.

    The task is changed to match, and not saved.
    """
    shown = "" if verdict == Verdict.WITHDRAWN else verdict
    if shown != task.verdict:
        seq = max(seq, task.seq + 1)

    task.seq, task.verdict = max(seq, task.seq), shown
    return Mark(task, verdict, seq)


def cast_marks(classes: Iterable[Query], person: Person, marks: Sequence[Mark]) -> None:
    """The caller holds the lock."""
    new = {(task.query_id, task.item_id): task for task, *_ in marks if task.pk is None}
    blank = [
        Task(query_id=query, item_id=item, person=person, reason=Reason.RIVAL, lease_ends=timezone.now())
        for query, item in new
    ]
    for task, saved in zip(new.values(), Task.objects.bulk_create(blank), strict=True):
        task.pk = saved.pk

    # Stored here, across the classes, so that a yes is older than the noes that it brings.
    votes = (Vote(task_id=task.id, verdict=verdict, seq=seq) for task, verdict, seq in marks)
    Vote.objects.bulk_create(votes, ignore_conflicts=True)

    for query in sorted(classes, key=lambda query: query.id):
        if ballots := [Ballot(task.id, verdict, seq) for task, verdict, seq in marks if task.query_id == query.id]:
            cast_votes(query=query, person=person, ballots=ballots)


def _implied(sheet: Sheet, *, was: str) -> Iterator[Mark]:
    """What follows from a new vote on the sheet's first task."""
    own, *others = sheet
    if own.verdict == Verdict.YES:
        beaten = [task for task in others if task.seq < own.seq or task.verdict in (*UNDECIDED, Verdict.YES)]
        yield from (overrule(task, Verdict.NO, own.seq) for task in beaten)
    elif any(task.verdict == Verdict.YES for task in others):
        yield from (overrule(task, Verdict.NO, own.seq) for task in sheet if task.verdict in UNDECIDED)
    elif was == Verdict.YES:
        said = _noes_before_any_yes(sheet)
        brought = [task for task in others if task.verdict == Verdict.NO and task.id not in said]
        yield from (overrule(task, Verdict.WITHDRAWN, own.seq) for task in brought)


def _noes_before_any_yes(sheet: Sheet) -> set[int]:
    """The tasks on which the person had said no themselves. Those outlast a yes that is taken back."""
    votes = Vote.objects.filter(task__in=[task.id for task in sheet if task.pk]).order_by("id")
    earlier = takewhile(lambda vote: vote.verdict != Verdict.YES, votes)
    return {vote.task_id for vote in earlier if vote.verdict == Verdict.NO}
