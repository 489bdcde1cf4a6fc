"""Lends a page of a class set: first what waits for another opinion, then each learner's choice in turn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from django.utils import timezone

from labeling.sampling import Reason
from labeling.turns import LONGEST_STRIDE, PATIENCE, share_out
from workbench.annotation.assessing import assess_when_due
from workbench.annotation.choosing import UPCOMING
from workbench.annotation.claims import Claim, Lent, claim, held_by, holds_in, lease_end
from workbench.annotation.locks import locked
from workbench.annotation.models import ClassSet, Query, Task
from workbench.annotation.openness import is_open_to
from workbench.annotation.queues import queue_of
from workbench.annotation.rivals import sheets_of
from workbench.annotation.tallies import current_dry_run
from workbench.annotation.waiting import check_in, save_place, waiting_for
from workbench.classes.decisions import own_tasks, seq_of
from workbench.classes.members import classes_of
from workbench.classes.models import Turn
from workbench.projects.models import Person


@dataclass
class Page:
    classes: Sequence[Query]
    person: Person
    size: int
    tasks: list[Lent] = field(default_factory=list)
    upcoming: list[str] = field(default_factory=list)

    @property
    def room(self) -> int:
        return self.size - len(self.tasks)

    def draw(self, query: Query, count: int) -> bool:
        """Says whether the class had anything to lend."""
        claimed = claim(query=query, person=self.person, count=count)
        if not claimed.tasks:
            return False

        with locked(query):
            self.tasks += _hold_in_every_class(self.classes, self.person, claimed.tasks)
        self.upcoming += claimed.upcoming[: 2 * count]
        return True


def claim_classes(*, class_set: ClassSet, person: Person, count: int) -> Claim:
    classes = classes_of(class_set)
    lenders = [query for query in classes if is_open_to(query, person)]
    if not lenders:
        return Claim([], [])

    page, unasked = Page(classes, person, count), iter(lenders)
    while page.room and (waiting := _next_with_waiting(page, unasked)):
        page.draw(*waiting)
    if page.room:
        _draw_in_turn(page, {query.id: query for query in lenders})

    if page.tasks and classes[0].overlap is None and classes[0].voters.exclude(person=person).exists():
        _note_beliefs(page)
        for query in classes:  # Those that lent nothing have had the votes too.
            assess_when_due(query)
    return Claim(page.tasks, list(dict.fromkeys(page.upcoming))[:UPCOMING])


def held_in(*, class_set: ClassSet, person: Person) -> list[Lent]:
    classes = classes_of(class_set)
    tasks = [task for query in classes for task in held_by(query=query, person=person)]
    if not tasks:
        return []

    held = {task.item: task for task in tasks} | {task.item: task for task in tasks if task.reason != Reason.RIVAL}
    with locked(classes[0]):
        return _hold_in_every_class(classes, person, list(held.values()))


def release_classes(*, class_set: ClassSet, person: Person, tasks: Sequence[int]) -> None:
    classes = classes_of(class_set)
    items = [task.item_id for task in own_tasks(class_set, classes, person, tasks).values()]
    if classes and items:
        with locked(classes[0]):
            sheets = sheets_of(classes, person, items).values()
            own = Task.objects.filter(id__in=[task.id for sheet in sheets for task in sheet if task.pk])
            own.filter(verdict="").update(lease_ends=timezone.now())


def _draw_in_turn(page: Page, lenders: Mapping[int, Query]) -> None:
    """Until the page is full, or no class has more."""
    due = dict.fromkeys(lenders, 0.0) | dict(Turn.objects.filter(query__in=lenders).values_list("query", "due"))
    dry_runs = {one: current_dry_run(query, at_most=PATIENCE * LONGEST_STRIDE) for one, query in lenders.items()}

    while page.room and due:
        shares, due = share_out(page.room, due, dry_runs)
        for one, count in shares.items():
            if not page.draw(lenders[one], count):
                del due[one]

    with locked(page.classes[0]):
        turns = [Turn(query_id=one, due=time) for one, time in due.items()]
        Turn.objects.bulk_create(turns, update_conflicts=True, unique_fields=["query"], update_fields=["due"])


def _next_with_waiting(page: Page, unasked: Iterator[Query]) -> tuple[Query, int] | None:
    """The next class in which items wait for this person, and for how many of those the page has room."""
    with locked(page.classes[0]):
        holds = holds_in(page.classes[0], page.person)
        for query in unasked:
            voter = check_in(query, page.person)
            waiting = waiting_for(voter, page.room, held=holds.everyone, own=holds.own)
            save_place(voter)
            if waiting:
                return query, len(waiting)
    return None


def _hold_in_every_class(classes: Sequence[Query], person: Person, lent: Sequence[Lent]) -> list[Lent]:
    """So that each class's own claims see the lease. Gold tests its holder in every class.

    An item is then known by its task in the first class.
    """
    sheets, ends = sheets_of(classes, person, [task.item for task in lent]), lease_end()
    tasks = [task for sheet in sheets.values() for task in sheet]
    lent_ids = {task.id for task in lent}
    gold = {task.item_id for task in tasks if task.id in lent_ids and task.is_gold}
    for task in tasks:
        task.lease_ends, task.is_gold = ends, task.item_id in gold

    Task.objects.filter(id__in=[task.id for task in tasks if task.pk]).update(lease_ends=ends)
    Task.objects.bulk_create([task for task in tasks if task.pk is None])
    return [replace(task, id=sheets[task.item][0].id, seq=seq_of(sheets[task.item])) for task in lent]


def _note_beliefs(page: Page) -> None:
    """As a claim does in its own class. A class that lacked its learner's belief would ask for a second opinion."""
    sheets = sheets_of(page.classes, page.person, [task.item for task in page.tasks])
    for number, query in enumerate(page.classes):
        queue = queue_of(query)
        with queue.lock:
            queue.catch_up(query)
            posterior = queue.learner.posterior()
            for item, position in queue.positions(sheets).items():
                if not queue.tallied[position]:
                    sheets[item][number].belief = float(posterior[position])

    with locked(page.classes[0]):
        tasks = [task for sheet in sheets.values() for task in sheet if task.belief is not None]
        Task.objects.bulk_create(tasks, update_conflicts=True, unique_fields=["id"], update_fields=["belief"])
