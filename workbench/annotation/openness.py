"""Who is given a query's items. A vote on a task that was lent earlier is always kept."""

from workbench.annotation.models import Query
from workbench.projects.models import Person


def is_open_to(query: Query, person: Person) -> bool:
    assignees = set(query.assignees.values_list("id", flat=True))
    return query.state == Query.State.OPEN and (not assignees or person.id in assignees)
