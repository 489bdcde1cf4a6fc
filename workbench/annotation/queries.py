"""Makes queries, and guards them."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from workbench.annotation.models import Query
from workbench.annotation.queues import queue_of
from workbench.catalog.vector_sets import vector_set_of
from workbench.projects.access import require
from workbench.projects.models import Person, Project, Role
from workbench.search.keys import unsaved_key

EXAMPLE_KINDS = ("like", "examples")


def create_query(
    *,
    project: Project,
    author: Person,
    text: str,
    like: Sequence[int] = (),
    examples: Sequence[int] = (),
    guideline: str = "",
    goal: str = Query.Goal.FIND,
    overlap: int | None = None,
) -> Query:
    key = unsaved_key(vector_set_of(project), text=text, like=like, examples=examples)
    with transaction.atomic():
        key.save()
        query = Query.objects.create(
            project=project, author=author, text=text, guideline=guideline, goal=goal, overlap=overlap, key=key
        )
        query.like.set(like)
        query.examples.set(examples)

    queue_of(query)  # Its author waits for the first pool, and no annotator does.
    return query


def same_or_new_query(*, project: Project, author: Person, **asked: Any) -> Query:
    """Asking for the same thing twice goes on with the first query, so that a team's work is not split."""
    for query in project.queries.filter(text__iexact=asked["text"], overlap=asked["overlap"]).order_by("id"):
        if all(set(getattr(query, kind).values_list("id", flat=True)) == set(asked[kind]) for kind in EXAMPLE_KINDS):
            if asked["guideline"] not in query.guideline:
                set_guideline(query, guideline=f"{query.guideline}\n{asked['guideline']}".strip())
            return query
    return create_query(project=project, author=author, **asked)


def set_guideline(query: Query, *, guideline: str) -> None:
    query.guideline = guideline
    query.save(update_fields=["guideline"])


def query_for(request: HttpRequest, query_id: int, needed: Role) -> Query:
    query = get_object_or_404(Query.objects.select_related("project__vector_set"), id=query_id)
    require(request, query.project_id, needed)
    return query
