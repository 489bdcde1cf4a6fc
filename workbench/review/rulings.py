"""Settles a dispute or corrects a label."""

from workbench.annotation.locks import locked
from workbench.annotation.models import Query, Tally
from workbench.annotation.tallies import recount, tallies_of
from workbench.errors import Refusal
from workbench.projects.models import Person
from workbench.review.models import Ruling


def rule(*, query: Query, item: int, expert: Person, verdict: str) -> Tally:
    if not query.project.items.filter(id=item).exists():
        raise Refusal(f"This project has no item {item}.", status=404)

    match = verdict == "yes"
    with locked(query):
        tally = tallies_of(query, [item])[item]
        if tally.ruling is not match:
            tally.ruling = match
            recount(query, [tally])
            Ruling.objects.create(tally=tally, expert=expert, match=match)
    return tally
