"""Makes queries, and guards them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext, gettext_noop

from workbench.annotation.locks import locked
from workbench.annotation.models import Query
from workbench.annotation.queues import queue_of, renew
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import vector_set_of
from workbench.errors import Refusal
from workbench.projects.access import require
from workbench.projects.changes import log_change
from workbench.projects.models import Person, Project, Role
from workbench.search.circumstances import check_filters
from workbench.search.keys import unsaved_key
from workbench.search.sought import Sought, understand

EXAMPLE_KINDS = ("like", "unlike", "examples")


def create_query(
    *,
    project: Project,
    author: Person,
    text: str,
    guideline: str = "",
    goal: str = Query.Goal.FIND,
    overlap: int | None = None,
    **asked: Any,
) -> Query:
    """`asked` is the rest of what a search takes: examples, a point, filters and context."""
    vector_set = vector_set_of(project)
    sought = understand(vector_set, text=text, **asked)
    check_sought(vector_set, sought)

    key = unsaved_key(vector_set, sought)
    with transaction.atomic():
        key.save()
        log_change(project.id, gettext_noop("Made the query “%(text)s”."), text=text)
        last = project.queries.aggregate(last=Max("rank", default=0))["last"]
        how = {"guideline": guideline, "goal": goal, "overlap": overlap, "rank": last + 1}
        query = Query.objects.create(project=project, author=author, text=text, key=key, **how)
        set_sought(query, sought)

    queue_of(query)  # Its author waits for the first pool, and no annotator does.
    return query


def same_or_new_query(
    *, project: Project, author: Person, guideline: str, goal: str, overlap: int | None, **asked: Any
) -> Query:
    """Asking for the same thing twice goes on with the first query, so that a team's work is not split.

    Its goal and its state stay as the team set them. Of several, one that is not closed comes first.
    """
    sought = understand(vector_set_of(project), **asked)
    alike = project.queries.filter(text__iexact=asked["text"], overlap=overlap, replaced_by=None).order_by("id")
    for query in sorted(alike, key=lambda one: (one.state == Query.State.CLOSED, one.goal != goal)):
        if seeks(query, sought):
            if guideline not in query.guideline:
                set_guideline(query, guideline=f"{query.guideline}\n{guideline}".strip())
            return query
    return create_query(project=project, author=author, guideline=guideline, goal=goal, overlap=overlap, **asked)


def check_sought(vector_set: VectorSet, sought: Sought) -> None:
    if not (sought.look or sought.like or sought.examples):
        raise Refusal(gettext("Say what is to be seen, besides when and where."))
    check_filters(vector_set, sought.filters)


def set_sought(query: Query, sought: Sought) -> None:
    """Its examples, filters and context. The caller sees to its key and its pool."""
    query.filters, query.context = _conditions(sought)
    query.save(update_fields=["filters", "context"])
    for kind in EXAMPLE_KINDS:
        getattr(query, kind).set(getattr(sought, kind))


def seeks(query: Query, sought: Sought) -> bool:
    """Whether all but the words are the same."""
    return query.key.examples == sought.example_ids and _conditions(sought) == (query.filters, query.context)


def add_context(query: Query, contexts: Sequence[Mapping[str, Any]]) -> None:
    """More times and places at which the thing is sought."""
    with locked(query):
        query.refresh_from_db(fields=["context"])
        for conditions in contexts:
            if conditions and conditions not in query.context:
                query.context.append(conditions)
        query.save(update_fields=["context"])
    renew(query, queue_of(query))


def set_guideline(query: Query, *, guideline: str) -> None:
    query.guideline = guideline
    query.save(update_fields=["guideline"])
    log_change(query.project_id, gettext_noop("Changed the guideline of the query “%(text)s”."), text=query.text)


def query_for(request: HttpRequest, query_id: int, needed: Role) -> Query:
    query = get_object_or_404(Query.objects.select_related("project__vector_set", "key"), id=query_id)
    require(request, query.project_id, needed)
    return query


def _conditions(sought: Sought) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    return sought.filters.as_json(), [conditions.as_json() for conditions in sought.context]
