"""Which queries a class set has, and which number key each one takes."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from workbench.annotation.models import ClassSet, Query
from workbench.projects.access import require
from workbench.projects.models import Project, Role

FEWEST_CLASSES, MOST_CLASSES = 2, 50  # the first nine have number keys


def classes_of(class_set: ClassSet) -> list[Query]:
    """In the order of their number keys, from 1. A dissolved set has none."""
    return _by_key(class_set, class_set.queries.all())


def classes_ever_of(class_set: ClassSet) -> list[Query]:
    """Those that it has, or had when it was dissolved."""
    former = Query.objects.filter(id__in=class_set.former_classes.values("query"))
    return classes_of(class_set) or _by_key(class_set, former)


def lineages(project_id: int, classes: Iterable[Query]) -> dict[int, list[int]]:
    """By query id: that id, and then those of the queries that it took over from."""
    replaced = Query.objects.filter(project_id=project_id).exclude(replaced_by=None)
    predecessor = dict(replaced.values_list("replaced_by", "id"))

    lines = {query.id: [query.id] for query in classes}
    for line in lines.values():
        while line[-1] in predecessor:
            line.append(predecessor[line[-1]])
    return lines


def class_sets_of(project: Project) -> QuerySet[ClassSet]:
    return project.class_sets.filter(Exists(Query.objects.filter(class_set=OuterRef("id"))))


def class_set_for(request: HttpRequest, class_set_id: int, needed: Role) -> ClassSet:
    class_set = get_object_or_404(ClassSet.objects.select_related("project__vector_set"), id=class_set_id)
    require(request, class_set.project_id, needed)
    return class_set


def _by_key(class_set: ClassSet, queries: Iterable[Query]) -> list[Query]:
    """The oldest first. A successor counts as old as the query that it replaces, and so keeps its key."""
    classes = list(queries)
    for query in classes:
        query.project = class_set.project

    lines = lineages(class_set.project_id, classes)
    return sorted(classes, key=lambda query: lines[query.id][-1])
