"""Gives a person the most useful work, and says when they should move on from it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from django.db import models

from workbench.annotation.claims import release
from workbench.annotation.models import Query, Task
from workbench.annotation.openness import is_open_to
from workbench.assigning.hindrances import Hindrance, hindrance_to
from workbench.assigning.pieces import Piece, piece_of, pieces_of
from workbench.assigning.prospects import MARGIN, prospects
from workbench.projects.models import Person, Project

LEAST_STAY = 120  # answers in a row, before anyone is taken from work that is worth doing


class Move(models.TextChoices):
    START = "start"
    STOPPED = "stopped"  # paused, closed or given to others
    REPLACED = "replaced"
    RAN_OUT = "ran_out"
    BETTER = "better"


@dataclass(frozen=True)
class Advice:
    work: Piece | None  # None if there is nothing for them anywhere
    move: Move | None = None  # None if they stay where they are
    # Of the query that they are on.
    hindrance: Hindrance | None = None
    wording: str | None = None


def advise(*, project: Project, person: Person, query: Query | None = None, spent: Collection[int] = ()) -> Advice:
    """`query` is the one that they are on. `spent` are queries whose claims have just come back empty."""
    every = pieces_of(project)
    pieces = [one for one in every if is_open_to(one.first, person) and not set(one.ids) & set(spent)]
    if query is None:
        return _to_the_best(pieces, person, Move.START)

    current = piece_of(query, every)
    hindrance = hindrance_to(person, current)
    advice = _away(pieces, person, query) if hindrance else _onward(pieces, person, current)
    return replace(advice, hindrance=hindrance, wording=current.wording)


def start(*, project: Project, person: Person, query: Query | None = None, spent: Collection[int] = ()) -> Advice:
    """Follows the advice: what they hold of the query that they leave goes back to the others."""
    advice = advise(project=project, person=person, query=query, spent=spent)
    if query and advice.move:
        for left in piece_of(query).queries:
            held = left.held_tasks.filter(person=person).values_list("id", flat=True)
            release(query=left, person=person, tasks=list(held))
    return advice


def _away(pieces: list[Piece], person: Person, query: Query) -> Advice:
    to_heir = _to_the_best([piece for piece in pieces if query.replaced_by_id in piece.ids], person, Move.REPLACED)
    return to_heir if to_heir.work else _to_the_best(pieces, person, Move.STOPPED)


def _onward(pieces: list[Piece], person: Person, current: Piece) -> Advice:
    own = next(prospects([current], person), None) if current in pieces else None
    if own is None:
        return _to_the_best(pieces, person, Move.RAN_OUT)
    if own.is_worthwhile and not _has_stayed(person, current):
        return Advice(current)
    return _to_better(pieces, person, current)


def _to_the_best(pieces: list[Piece], person: Person, move: Move) -> Advice:
    """Of equals, the first in the order."""
    best = max(prospects(pieces, person), key=lambda prospect: prospect.score, default=None)
    return Advice(best.piece, move) if best else Advice(None)


def _to_better(pieces: list[Piece], person: Person, current: Piece) -> Advice:
    found = list(prospects(pieces, person))
    to_beat = MARGIN * sum(prospect.score for prospect in found if prospect.piece == current)

    better = [prospect for prospect in found if prospect.is_worthwhile and prospect.score > to_beat]
    return Advice(max(better, key=lambda prospect: prospect.score).piece, Move.BETTER) if better else Advice(current)


def _has_stayed(person: Person, piece: Piece) -> bool:
    """Their last `LEAST_STAY` answers were all here."""
    answers = Task.objects.filter(person=person).exclude(verdict="")
    since = answers.filter(query=piece.first).order_by("-id").values_list("id", flat=True)[LEAST_STAY - 1 : LEAST_STAY]
    others = list(piece.first.project.queries.exclude(id__in=piece.ids).values_list("id", flat=True))
    return bool(since) and not answers.filter(query_id__in=others, id__gt=since[0]).exists()
