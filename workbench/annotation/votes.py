"""Stores votes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.utils import timezone
from django.utils.translation import gettext as _

from workbench.annotation.claims import lease_end
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, SetAside, Task, Verdict, Vote, Voter
from workbench.annotation.tallies import recount, tallies_of
from workbench.annotation.unusable import set_flags
from workbench.errors import Refusal
from workbench.projects.models import Person


@dataclass(frozen=True)
class Ballot:
    task: int
    verdict: str
    seq: int = 0


def cast_votes(*, query: Query, person: Person, ballots: Sequence[Ballot]) -> list[Task]:
    """All of them or none. A vote is kept even when its lease has lapsed. Returns the tasks as they now stand."""
    with locked(query):
        asked = {ballot.task for ballot in ballots}
        # By id alone: with more conditions SQLite walks all of this person's tasks.
        found = Task.objects.filter(id__in=asked)
        tasks = {task.id: task for task in found if (task.query_id, task.person_id) == (query.id, person.id)}
        if unknown := asked - set(tasks):
            raise Refusal(_("Task %(id)s is not one of yours in this query.") % {"id": min(unknown)}, status=404)

        votes = (Vote(task_id=ballot.task, verdict=ballot.verdict, seq=ballot.seq) for ballot in ballots)
        Vote.objects.bulk_create(votes, ignore_conflicts=True)

        marked = _marked_unusable(tasks.values())
        if changed := supersede(tasks, ballots):
            _apply(query, person, changed)
        if turned := marked ^ _marked_unusable(tasks.values()):
            set_flags(query.project_id, turned)
    return list(tasks.values())


def supersede(tasks: dict[int, Task], ballots: Iterable[Ballot]) -> list[Task]:
    """Takes ballots in the order in which they came. Returns the tasks on which one of them now stands."""
    changed = {}
    for ballot in ballots:
        task = tasks[ballot.task]
        if ballot.seq > task.seq:
            task.seq, task.verdict = ballot.seq, "" if ballot.verdict == Verdict.WITHDRAWN else ballot.verdict
            changed[task.id] = task
    return list(changed.values())


def _marked_unusable(tasks: Iterable[Task]) -> set[int]:
    return {task.item_id for task in tasks if task.verdict == Verdict.UNUSABLE}


def _apply(query: Query, person: Person, tasks: list[Task]) -> None:
    tallies = tallies_of(query, [task.item_id for task in tasks])
    is_set_aside = SetAside.objects.filter(project_id=query.project_id, person=person).exists()
    for task in tasks:
        task.set_aside = is_set_aside
        if tallies[task.item_id].belief is None:
            tallies[task.item_id].belief = task.belief
        if not task.verdict:
            task.lease_ends = lease_end()
    fields = ["verdict", "seq", "lease_ends", "set_aside"]
    Task.objects.bulk_create(tasks, update_conflicts=True, unique_fields=["id"], update_fields=fields)

    voter = Voter(query=query, person=person, last_seen=timezone.now())
    Voter.objects.bulk_create(
        [voter], update_conflicts=True, unique_fields=["query", "person"], update_fields=["last_seen"]
    )
    recount(query, list(tallies.values()))
