"""In a class set, a yes to one query is a no to the rest."""

from collections.abc import Sequence

from workbench.annotation.models import Query, Task
from workbench.annotation.votes import Ballot, cast_votes
from workbench.projects.models import Person


def cast_with_rivals(*, query: Query, person: Person, ballots: Sequence[Ballot]) -> list[Task]:
    return cast_votes(query=query, person=person, ballots=ballots)
