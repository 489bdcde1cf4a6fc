"""Assigns, orders, pauses, closes and opens pieces of work."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext, gettext_noop

from workbench.annotation.models import Query
from workbench.assigning.pieces import Piece, people_in, piece_of, pieces_of
from workbench.errors import Refusal
from workbench.projects.changes import log_change
from workbench.projects.models import Project

STATE_CHANGES = {
    Query.State.OPEN: gettext_noop("Opened the query “%(text)s” again."),
    Query.State.PAUSED: gettext_noop("Paused the query “%(text)s”."),
    Query.State.CLOSED: gettext_noop("Closed the query “%(text)s”."),
}


def control(
    query: Query, *, state: str | None = None, assignees: Collection[str] | None = None, position: int | None = None
) -> None:
    """Changes what is given, for the query's whole class set. All of it or none."""
    with changing(query) as piece:
        if state is not None and state != piece.first.state:
            _set_state(piece, Query.State(state))
        if assignees is not None:
            _assign(piece, assignees)
        if position is not None:
            _move(piece_of(query), position)


@contextmanager
def changing(query: Query) -> Iterator[Piece]:
    """Holds all the project's queries, since a change of order writes to them all."""
    with transaction.atomic():
        list(query.project.queries.select_for_update(no_key=True).order_by("id").values_list("id"))
        piece = piece_of(query)
        if piece.first.replaced_by_id:
            raise Refusal(gettext("This query was replaced by one with a new meaning. Change that one."), status=409)
        yield piece


def put_in_order(pieces: Sequence[Piece]) -> None:
    for rank, piece in enumerate(pieces):
        if any(query.rank != rank for query in piece.queries):
            piece.rows.update(rank=rank)


def last_item(project: Project) -> int:
    return project.items.aggregate(last=Max("id"))["last"] or 0


def _set_state(piece: Piece, state: Query.State) -> None:
    project = piece.first.project
    piece.rows.update(state=state, closed_at_item=last_item(project) if state == Query.State.CLOSED else None)
    log_change(project.id, STATE_CHANGES[state], text=piece.title)


def _assign(piece: Piece, names: Collection[str]) -> None:
    project = piece.first.project
    known = {person.name.casefold(): person for person in people_in(project)}
    if strangers := [name for name in names if name.casefold() not in known]:
        raise Refusal(gettext("%(name)s is not in this project.") % {"name": strangers[0]})

    people = {known[name.casefold()] for name in names}
    if people == set(piece.assignees):
        return

    for query in piece.queries:
        query.assignees.set(people)
    if people:
        listed = ", ".join(sorted(person.name for person in people))
        log_change(project.id, gettext_noop("Gave the query “%(text)s” to %(names)s."), text=piece.title, names=listed)
    else:
        log_change(project.id, gettext_noop("Gave the query “%(text)s” to everyone."), text=piece.title)


def _move(piece: Piece, position: int) -> None:
    if piece.position is None:
        raise Refusal(gettext("A closed query has no place in the order. Reopen it first."))

    project = piece.first.project
    others = [other for other in pieces_of(project) if other.ids != piece.ids]
    position = min(position, 1 + sum(other.position is not None for other in others))
    if position != piece.position:
        put_in_order([*others[: position - 1], piece, *others[position - 1 :]])
        words = gettext_noop("Moved the query “%(text)s” to place %(position)s.")
        log_change(project.id, words, text=piece.title, position=position)
