"""The items that someone found unusable, and an expert's word that one is not."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from workbench.annotation.models import Task
from workbench.annotation.tallies import recount, tallies_of
from workbench.annotation.unusable import set_flags, unusable_votes
from workbench.catalog.models import Item
from workbench.projects.changes import log_change
from workbench.projects.models import Person, Project
from workbench.review.models import Restoration


class Marked(NamedTuple):
    item: Item
    votes: list[Task]


def unusable_items(project: Project) -> QuerySet[Item]:
    return project.items.filter(unusable=True, retired=False).select_related("chip__scene")


def with_votes(items: Sequence[Item]) -> list[Marked]:
    """For items of one project."""
    if not items:
        return []

    votes = defaultdict(list)
    tasks = unusable_votes(items[0].project_id).filter(item__in=items).select_related("person", "query")
    for task in tasks.order_by("id"):
        votes[task.item_id].append(task)
    return [Marked(item, votes[item.id]) for item in items]


@transaction.atomic
def restore(*, item: Item, expert: Person) -> None:
    """For good: no vote takes it out again. The queries in which it was marked ask someone else."""
    # Every query's lock, since a vote on this item may be under way in any of them.
    queries = list(item.project.queries.select_for_update(no_key=True).order_by("id"))
    marked_in = set(unusable_votes(item.project_id).filter(item=item).values_list("query_id", flat=True))

    Restoration.objects.get_or_create(item=item, defaults={"expert": expert})
    for query in queries:
        if query.id in marked_in:
            recount(query, list(tallies_of(query, [item.id]).values()))
    set_flags(item.project_id, [item.id])
    log_change(item.project_id, gettext_noop("Restored %(name)s."), name=item.name)
