"""Finds the items that wait for one person's vote."""

from collections import Counter
from collections.abc import Container

from django.db.models import Exists, OuterRef
from django.utils import timezone

from labeling.sampling import Reason
from workbench.annotation.models import Query, Task, Voter
from workbench.projects.models import Person


def check_in(query: Query, person: Person) -> Voter:
    """Not saved: `save_place` does that."""
    voter = query.voters.filter(person=person).defer("record").first() or Voter(query=query, person=person)
    voter.last_seen = timezone.now()

    # An item may have come back into use.
    if voter.catalog_revision != (revision := query.project.vector_set.revision):
        voter.waiting_from, voter.catalog_revision = 0, revision
    return voter


def waiting_for(voter: Voter, count: int, *, held: Counter[int], own: Container[int]) -> dict[int, str]:
    """Item ids with their reasons, the longest waiting first.

    Nearly all of a lone worker's votes wait for a second opinion. Going on from the last claim's place keeps them
    from being read again for each page.
    """
    query = voter.query
    own_vote = Task.objects.filter(query=query, item=OuterRef("item"), person_id=voter.person_id).exclude(verdict="")
    wanting = query.tallies.filter(
        ~Exists(own_vote), missing__gt=0, revision__gte=voter.waiting_from, item__retired=False, item__unusable=False
    )
    first = wanting.order_by("revision", "id")[: count + len(held)]
    rows = list(first.values_list("item_id", "revision", "missing", "wanted_for"))

    voter.waiting_from = rows[0][1] if rows else query.revision + 1
    free = [(item, reason) for item, _, missing, reason in rows if item not in own and held[item] < missing]
    return {item: reason or Reason.SECOND_OPINION for item, reason in free[:count]}


def save_place(voter: Voter) -> None:
    """The caller has held the query's lock since `check_in`."""
    voter.save(update_fields=["last_seen", "waiting_from", "catalog_revision"] if voter.pk else None)
