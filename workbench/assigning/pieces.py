"""Pieces of work. A piece is a query, or all the queries of a class set, and is assigned and ordered as one."""

from collections import defaultdict
from dataclasses import dataclass
from hashlib import sha256

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet
from django.urls import reverse

from workbench.annotation.models import Query
from workbench.annotation.openness import is_for
from workbench.projects.access import role_of
from workbench.projects.models import Member, Person, Project, Role


@dataclass(frozen=True)
class Piece:
    queries: list[Query]
    position: int | None = None  # in the project's order, from 1. A closed piece has none.

    @property
    def first(self) -> Query:
        """Its state and its assignees are those of them all."""
        return self.queries[0]

    @property
    def ids(self) -> list[int]:
        return [query.id for query in self.queries]

    @property
    def rows(self) -> QuerySet[Query]:
        return Query.objects.filter(id__in=self.ids)

    @property
    def title(self) -> str:
        return self.first.class_set.name if self.first.class_set else self.first.text

    @property
    def page(self) -> str:
        """Where it is labelled."""
        if self.first.class_set_id:
            return reverse("label-classes", args=[self.first.class_set_id])
        return reverse("label", args=[self.first.id])

    @property
    def wording(self) -> str:
        """Differs once the question that its page asks is out of date."""
        asked = [(one.id, one.text, one.guideline, one.key.examples) for one in self.queries]
        return sha256(repr(asked).encode()).hexdigest()[:16]

    @property
    def assignees(self) -> list[Person]:
        return list(self.first.assignees.all())

    @property
    def departed(self) -> list[Person]:
        """The assignees who have left the project."""
        return [person for person in self.assignees if not (person.is_owner or vars(person)["is_member"])]

    @property
    def is_stranded(self) -> bool:
        """It was kept from the rest of the project, so it does not fall to them."""
        return bool(self.assignees) and self.departed == self.assignees


def pieces_of(project: Project) -> list[Piece]:
    """In the order in which they are worked on, and then the closed ones."""
    groups: dict[tuple[str, int], list[Query]] = defaultdict(list)
    for query in _queries(project).filter(replaced_by=None).order_by("rank", "id"):
        groups[("set", query.class_set_id) if query.class_set_id else ("query", query.id)].append(query)

    ordered = [sorted(group, key=lambda query: query.id) for group in groups.values()]
    unclosed = [group for group in ordered if group[0].state != Query.State.CLOSED]
    closed = [group for group in ordered if group[0].state == Query.State.CLOSED]
    return [*(Piece(group, position) for position, group in enumerate(unclosed, start=1)), *map(Piece, closed)]


def pieces_for(person: Person, project: Project) -> list[Piece]:
    """An annotator's own, and for an expert all."""
    sees_all = role_of(person, project.id) != Role.ANNOTATOR
    return [piece for piece in pieces_of(project) if sees_all or is_for(piece.first, person)]


def piece_of(query: Query, among: list[Piece] | None = None) -> Piece:
    """As it now stands. A query that was replaced is a closed piece by itself."""
    current = (piece for piece in among or pieces_of(query.project) if query.id in piece.ids)
    return next(current, None) or Piece(list(_queries(query.project).filter(id=query.id)))


def people_in(project: Project) -> QuerySet[Person]:
    members = Member.objects.filter(project=project).values("person")
    return Person.objects.filter(Q(id__in=members) | Q(is_owner=True)).order_by("name")


def _queries(project: Project) -> QuerySet[Query]:
    membership = Member.objects.filter(project=project, person=OuterRef("id"))
    people = Person.objects.annotate(is_member=Exists(membership)).order_by("name")
    return project.queries.select_related("class_set").prefetch_related(Prefetch("assignees", people))
