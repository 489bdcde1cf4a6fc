"""Lends items to people: first those that wait for another opinion, then the learner's choice."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from django.utils import timezone

from workbench.annotation.assessing import assess_when_due
from workbench.annotation.choosing import UPCOMING, fresh_items
from workbench.annotation.gold import with_gold
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, Task
from workbench.annotation.openness import is_open_to
from workbench.annotation.queues import Queue, queue_of, renew
from workbench.annotation.waiting import check_in, save_place, waiting_for
from workbench.catalog.models import OFFERED, Item, image_url
from workbench.projects.models import Person

LEASE = timedelta(minutes=10)


@dataclass(frozen=True)
class Lent:
    id: int
    item: int
    name: str
    reason: str
    image: str
    seq: int = -1


@dataclass(frozen=True)
class Claim:
    tasks: list[Lent]
    upcoming: list[str]  # images that the next page is likely to show


@dataclass(frozen=True)
class Holds:
    """The leases that have not lapsed, by item id."""

    everyone: Counter[int]
    own: set[int]


def claim(*, query: Query, person: Person, count: int) -> Claim:
    if not is_open_to(query, person):
        return Claim([], [])

    queue = queue_of(query)
    first = _claim_from(queue, query, person, count)
    if first.tasks or queue.has_every_item(query):
        return first
    return _claim_from(renew(query, queue), query, person, count)


def held_by(*, query: Query, person: Person) -> list[Lent]:
    """What a page that was reloaded, or whose claim got no reply, goes on with."""
    tasks = query.held_tasks.filter(person=person).select_related("item__chip__scene").order_by("id")
    return [Lent(task.id, task.item_id, task.item.name, task.reason, task.item.image_url, task.seq) for task in tasks]


def release(*, query: Query, person: Person, tasks: Sequence[int]) -> None:
    with locked(query):
        query.held_tasks.filter(person=person, id__in=tasks).update(lease_ends=timezone.now())


def lease_end() -> datetime:
    return timezone.now() + LEASE


def _claim_from(queue: Queue, query: Query, person: Person, count: int) -> Claim:
    with queue.lock:
        # The learner does its sums before the database is locked, and again inside only if a vote came between.
        queue.catch_up(query)
        queue.learner.beliefs()

        with locked(query):
            queue.catch_up(query)
            holds, voter = holds_in(query, person), check_in(query, person)
            has_team = query.voters.exclude(person=person).exists()

            waiting = waiting_for(voter, count + UPCOMING, held=holds.everyone, own=holds.own)
            save_place(voter)
            tasks = [Task(item_id=item, reason=reason) for item, reason in islice(waiting.items(), count)]
            fresh, likely = _fresh_tasks(queue, query, holds, count - len(tasks), with_beliefs=has_team)
            if has_team and query.overlap is None:
                fresh = with_gold(fresh, voter)
            lent = _lend(query, person, tasks + fresh, upcoming=[*list(waiting)[count:], *likely][:UPCOMING])

    if has_team:
        assess_when_due(query)
    return lent


def holds_in(query: Query, person: Person) -> Holds:
    """Others' leases count in whichever class of a set they are, since a yes there is a vote here."""
    held = query.held_tasks
    if query.class_set_id:
        classes = Query.objects.filter(class_set_id=query.class_set_id).values("id")
        held = Task.objects.filter(query__in=classes, verdict="", lease_ends__gt=timezone.now())

    rows = held.values_list("query_id", "item_id", "person_id")
    leases = {(item, holder) for where, item, holder in rows if where == query.id or holder != person.id}
    return Holds(Counter(item for item, _ in leases), {item for item, holder in leases if holder == person.id})


def _fresh_tasks(
    queue: Queue, query: Query, holds: Holds, count: int, *, with_beliefs: bool
) -> tuple[list[Task], list[int]]:
    full = {item for item, holders in holds.everyone.items() if holders >= (query.overlap or 1)}
    reasons, likely = fresh_items(queue, query, full | holds.own, count)

    beliefs = {}
    if with_beliefs and reasons:
        posterior = queue.learner.posterior()
        beliefs = {item: float(posterior[position]) for item, position in queue.positions(reasons).items()}
    return [Task(item_id=item, reason=reason, belief=beliefs.get(item)) for item, reason in reasons.items()], likely


def _lend(query: Query, person: Person, wanted: list[Task], *, upcoming: Collection[int]) -> Claim:
    live = Item.objects.filter(id__in=[*(task.item_id for task in wanted), *upcoming], **OFFERED)
    rows = live.values_list("id", "name", "chip__scene__sha256", "chip_id")
    shown = {item: (name, image_url(item, sha256, chip)) for item, name, sha256, chip in rows}

    tasks, ends = [task for task in wanted if task.item_id in shown], lease_end()
    for task in tasks:
        task.query, task.person, task.lease_ends = query, person, ends

    # A task whose lease lapsed is lent again under its own id, so a late vote on it still finds it.
    renewed = ["reason", "lease_ends", "is_gold", "belief"]
    Task.objects.bulk_create(
        tasks, update_conflicts=True, unique_fields=["query", "item", "person"], update_fields=renewed
    )
    seqs = dict(Task.objects.filter(id__in=[task.id for task in tasks], seq__gte=0).values_list("id", "seq"))

    lent = [
        Lent(task.id, task.item_id, shown[task.item_id][0], task.reason, shown[task.item_id][1], seqs.get(task.id, -1))
        for task in tasks
    ]
    return Claim(lent, [shown[item][1] for item in upcoming if item in shown])
