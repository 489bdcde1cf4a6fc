"""Makes queries, and guards them."""

from collections.abc import Sequence

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from workbench.annotation.models import Query
from workbench.annotation.queues import queue_of
from workbench.catalog.vector_sets import vector_set_of
from workbench.projects.access import require
from workbench.projects.models import Person, Project, Role
from workbench.search.keys import unsaved_key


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


def set_guideline(query: Query, *, guideline: str) -> None:
    query.guideline = guideline
    query.save(update_fields=["guideline"])


def query_for(request: HttpRequest, query_id: int, needed: Role) -> Query:
    query = get_object_or_404(Query.objects.select_related("project__vector_set"), id=query_id)
    require(request, query.project_id, needed)
    return query
