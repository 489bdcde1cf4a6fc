"""Who is given a query's items. A vote on a task that was lent earlier is always kept."""

from workbench.annotation.models import Query
from workbench.projects.models import Person


def is_open_to(query: Query, person: Person) -> bool:
    return query.state == Query.State.OPEN and is_for(query, person)


def is_for(query: Query, person: Person) -> bool:
    assignees = query.assignees.all()
    return not assignees or person in assignees
