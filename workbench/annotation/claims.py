"""Lends items to people: first those that wait for another opinion, then the learner's choice."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from labeling.sampling import Reason
from workbench.annotation.choosing import UPCOMING, fresh_items
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, Task
from workbench.annotation.openness import is_open_to
from workbench.annotation.queues import Queue, queue_of, renew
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
            holds = _holds(query, person)

            waiting = _waiting(query, person, holds, count + UPCOMING)
            reasons = dict.fromkeys(waiting[:count], Reason.SECOND_OPINION)
            full = {item for item, holders in holds.everyone.items() if holders >= (query.overlap or 1)}
            fresh, likely = fresh_items(queue, query, full | holds.own, count - len(reasons))
            return _lend(query, person, reasons | fresh, upcoming=[*waiting[count:], *likely][:UPCOMING])


def _holds(query: Query, person: Person) -> Holds:
    leases = list(query.held_tasks.values_list("item_id", "person_id"))
    return Holds(Counter(item for item, _ in leases), {item for item, holder in leases if holder == person.id})


def _waiting(query: Query, person: Person, holds: Holds, count: int) -> list[int]:
    own_vote = Task.objects.filter(query=query, item=OuterRef("item"), person=person).exclude(verdict="")
    wanting = query.tallies.filter(
        ~Exists(own_vote), missing__gt=0, item__retired=False, item__unusable=False
    ).order_by("id")

    rows = wanting.values_list("item_id", "missing")[: count + len(holds.everyone)]
    return [item for item, missing in rows if item not in holds.own and holds.everyone[item] < missing][:count]


def _lend(query: Query, person: Person, reasons: dict[int, Reason], *, upcoming: Collection[int]) -> Claim:
    live = Item.objects.filter(id__in=[*reasons, *upcoming], **OFFERED)
    rows = live.values_list("id", "name", "chip__scene__sha256", "chip_id")
    shown = {item: (name, image_url(item, sha256, chip)) for item, name, sha256, chip in rows}

    ends = lease_end()
    tasks = [
        Task(query=query, item_id=item, person=person, reason=reason, lease_ends=ends)
        for item, reason in reasons.items()
        if item in shown
    ]
    # A task whose lease lapsed is lent again under its own id, so a late vote on it still finds it.
    Task.objects.bulk_create(
        tasks, update_conflicts=True, unique_fields=["query", "item", "person"], update_fields=["reason", "lease_ends"]
    )
    seqs = dict(Task.objects.filter(id__in=[task.id for task in tasks], seq__gte=0).values_list("id", "seq"))

    lent = [
        Lent(task.id, task.item_id, shown[task.item_id][0], task.reason, shown[task.item_id][1], seqs.get(task.id, -1))
        for task in tasks
    ]
    return Claim(lent, [shown[item][1] for item in upcoming if item in shown])
