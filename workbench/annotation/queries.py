"""Makes queries, and guards them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from workbench.annotation.locks import locked
from workbench.annotation.models import Query
from workbench.annotation.queues import queue_of, renew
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
    if not (sought.look or sought.like or sought.examples):
        raise Refusal("Say what is to be seen, besides when and where.")
    check_filters(vector_set, sought.filters)

    key = unsaved_key(vector_set, sought)
    with transaction.atomic():
        key.save()
        log_change(project.id, f"Made the query “{text}”.")
        how = {"guideline": guideline, "goal": goal, "overlap": overlap, **_conditions(sought)}
        query = Query.objects.create(project=project, author=author, text=text, key=key, **how)
        for kind in EXAMPLE_KINDS:
            getattr(query, kind).set(getattr(sought, kind))

    queue_of(query)  # Its author waits for the first pool, and no annotator does.
    return query


def same_or_new_query(
    *, project: Project, author: Person, guideline: str, goal: str, overlap: int | None, **asked: Any
) -> Query:
    """Asking for the same thing twice goes on with the first query, so that a team's work is not split."""
    sought = understand(vector_set_of(project), **asked)
    for query in project.queries.filter(text__iexact=asked["text"], overlap=overlap).order_by("id"):
        if _seeks(query, sought):
            if guideline not in query.guideline:
                set_guideline(query, guideline=f"{query.guideline}\n{guideline}".strip())
            return query
    return create_query(project=project, author=author, guideline=guideline, goal=goal, overlap=overlap, **asked)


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
    log_change(query.project_id, f"Changed the guideline of the query “{query.text}”.")


def query_for(request: HttpRequest, query_id: int, needed: Role) -> Query:
    query = get_object_or_404(Query.objects.select_related("project__vector_set"), id=query_id)
    require(request, query.project_id, needed)
    return query


def _conditions(sought: Sought) -> dict[str, Any]:
    return {"filters": sought.filters.as_json(), "context": [conditions.as_json() for conditions in sought.context]}


def _seeks(query: Query, sought: Sought) -> bool:
    has_same_examples = query.key.examples == sought.example_ids
    return has_same_examples and _conditions(sought) == {"filters": query.filters, "context": query.context}
