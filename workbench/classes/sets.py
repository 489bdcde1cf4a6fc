"""Makes class sets, and dissolves them."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext_noop

from labeling.consensus import Cause
from retrieval.wording import _
from workbench.annotation.locks import locked
from workbench.annotation.models import ClassSet, Query, Tally
from workbench.annotation.queries import create_query
from workbench.annotation.tallies import set_doubts
from workbench.catalog.vector_sets import vector_set_of
from workbench.classes.members import FEWEST_CLASSES, MOST_CLASSES, class_sets_of, classes_of
from workbench.classes.merging import merge
from workbench.classes.models import FormerClass
from workbench.errors import Refusal
from workbench.projects.changes import log_change
from workbench.projects.models import Person, Project
from workbench.search.sought import understand

MAX_NAME = 200


def free_queries(project: Project) -> QuerySet[Query]:
    return project.queries.filter(class_set=None, replaced_by=None).order_by("id")


def create_class_set(
    *,
    project: Project,
    author: Person,
    name: str = "",
    queries: Sequence[int] = (),
    texts: Sequence[str] = (),
    goal: str = Query.Goal.FIND,
    overlap: int | None = None,
) -> ClassSet:
    """Of existing `queries`, by id, and of a new query for each text. The new are worked on as the existing are."""
    existing = _joinable(project, queries)
    _check_texts(project, existing, texts)
    if existing and overlap not in (None, existing[0].overlap):
        raise Refusal(_("The classes of a set must ask the same number of people for each image."))

    name = name or Truncator(" / ".join([*(query.text for query in existing), *texts])).chars(MAX_NAME)
    if class_sets_of(project).filter(name__iexact=name).exists():
        raise Refusal(_("There is a class set named “%(name)s” already.", name=name), status=409)

    overlap = existing[0].overlap if existing else overlap
    new = [create_query(project=project, author=author, text=text, goal=goal, overlap=overlap) for text in texts]
    class_set = _bind(project, name, [*existing, *new])
    merge(class_set)
    return class_set


def extend_class_set(class_set: ClassSet, queries: Sequence[int]) -> None:
    """The queries, by id, are worked on from now on as its classes are."""
    if not queries:
        return

    classes, new = classes_of(class_set), _joinable(class_set.project, queries)
    if new[0].overlap != classes[0].overlap:
        raise Refusal(_("The classes of a set must ask the same number of people for each image."))
    _check_rulings([*classes, *new])

    with locked(classes[0]):
        _join(class_set, classes[0], new)
    merge(class_set)


def dissolve(class_set: ClassSet) -> None:
    """Its queries go on by themselves, with all their votes."""
    classes = classes_of(class_set)
    if not classes:
        return

    with locked(classes[0]):
        for query in list(class_set.queries.all()):
            if doubted := list(query.tallies.filter(doubt=Cause.CLASSES).values_list("item_id", flat=True)):
                set_doubts(query, dict.fromkeys(doubted))
            FormerClass.objects.create(class_set=class_set, query=query)

        if class_set.queries.update(class_set=None):
            log_change(class_set.project_id, gettext_noop("Dissolved the class set “%(name)s”."), name=class_set.name)


def _joinable(project: Project, ids: Sequence[int]) -> list[Query]:
    queries = list(project.queries.filter(id__in=ids).order_by("id").prefetch_related("assignees"))
    if unknown := set(ids) - {query.id for query in queries}:
        raise Refusal(_("This project has no query %(query)s.", query=min(unknown)), status=404)

    if len({query.overlap for query in queries}) > 1:
        raise Refusal(_("The classes of a set must ask the same number of people for each image."))
    if len({(query.state, frozenset(query.assignees.all())) for query in queries}) > 1:
        raise Refusal(_("A set is worked on as one. First give its queries the same state and the same people."))

    _check_free(queries)
    _check_rulings(queries)
    return queries


def _check_free(queries: Sequence[Query]) -> None:
    for query in queries:
        if query.class_set_id:
            raise Refusal(_("The query “%(text)s” is in a class set already.", text=query.text), status=409)
        if query.replaced_by_id:
            raise Refusal(_("The query “%(text)s” has been replaced.", text=query.text), status=409)


def _check_rulings(queries: Sequence[Query]) -> None:
    """No dispute could settle this, since a ruling is what ends one."""
    ruled = Tally.objects.filter(query__in=queries, ruling=True).values("item__name").annotate(classes=Count("id"))
    if name := min(ruled.filter(classes__gt=1).values_list("item__name", flat=True), default=""):
        message = _("%(name)s is ruled a match of two of these queries. Change one of the rulings first.", name=name)
        raise Refusal(message, status=409)


def _check_texts(project: Project, existing: Sequence[Query], texts: Sequence[str]) -> None:
    """Before any query is made, so that a refusal leaves none behind."""
    every = [text.casefold() for text in (*(query.text for query in existing), *texts)]
    if not FEWEST_CLASSES <= len(every) <= MOST_CLASSES:
        raise Refusal(_("A class set has 2 to 50 classes, and this would have %(count)s.", count=len(every)))

    for text in texts:
        if every.count(text.casefold()) > 1:
            raise Refusal(_("“%(text)s” is there twice.", text=text))
        if not understand(vector_set_of(project), text=text).look:
            raise Refusal(_("“%(text)s” does not say what is to be seen.", text=text))


@transaction.atomic
def _bind(project: Project, name: str, classes: Sequence[Query]) -> ClassSet:
    class_set = ClassSet.objects.create(project=project, name=name)
    _join(class_set, classes[0], classes)
    log_change(project.id, gettext_noop("Made the class set “%(name)s”."), name=name)
    return class_set


def _join(class_set: ClassSet, first: Query, classes: Sequence[Query]) -> None:
    rows = Query.objects.filter(id__in=[query.id for query in classes])
    _check_free(list(rows.select_for_update(no_key=True).order_by("id")))

    rows.update(class_set=class_set, state=first.state, closed_at_item=first.closed_at_item, rank=first.rank)
    for query in classes:
        query.assignees.set(first.assignees.all())
