"""Switches a query between its goals."""

from django.utils.translation import gettext, gettext_noop

from workbench.annotation.locks import locked
from workbench.annotation.models import Query
from workbench.errors import Refusal
from workbench.projects.changes import log_change

CHANGES = {
    Query.Goal.FIND: gettext_noop("Had people confirm each match of the query “%(text)s”."),
    Query.Goal.TEACH: gettext_noop("Let the model finish the query “%(text)s”."),
}


def set_goal(query: Query, *, goal: str) -> None:
    """For its whole class set, which is judged in one pass. All votes stay, and count under either goal."""
    if query.replaced_by_id:
        raise Refusal(gettext("This query was replaced by one with a new meaning. Change that one."), status=409)

    with locked(query):
        if (query.rivals | Query.objects.filter(id=query.id)).exclude(goal=goal).update(goal=goal):
            log_change(query.project_id, CHANGES[Query.Goal(goal)], text=query.text)
    query.goal = goal
