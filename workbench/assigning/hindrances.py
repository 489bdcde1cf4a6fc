"""Why a piece of work gives someone nothing, in words for them."""

from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workbench.annotation.models import Query
from workbench.annotation.openness import is_for
from workbench.assigning.pieces import Piece
from workbench.projects.models import Person
from workbench.teaching.filters import items_kept, lost_name


class Cause(models.TextChoices):
    REPLACED = "replaced", _("This query’s meaning has changed, and a new query has taken its place.")
    CLOSED = "closed", _("This query is closed, so it gives no more images.")
    PAUSED = "paused", _("This query is paused. Its images come back when it is resumed.")
    STRANDED = "stranded", _("Everyone who had this query has left the project. An expert must give it out again.")
    UNASSIGNED = "unassigned", _("This query is given to other people.")
    FILTERS = "filters", _("No image meets this query’s filters.")


@dataclass(frozen=True)
class Hindrance:
    cause: Cause
    words: str


def hindrance_to(person: Person, piece: Piece) -> Hindrance | None:
    query = piece.first
    if query.replaced_by_id:
        return _plain(Cause.REPLACED)
    if query.state != Query.State.OPEN:
        return _plain(Cause(query.state))
    if not (is_for(query, person) or piece.is_stranded):
        return _plain(Cause.UNASSIGNED)
    return fault_of(piece)


def fault_of(piece: Piece) -> Hindrance | None:
    """What keeps it from everyone, though nobody meant that."""
    if piece.position is None:
        return None
    if piece.is_stranded:
        return _plain(Cause.STRANDED)

    for query in piece.queries:
        if query.filters and not len(items_kept(query)):
            return _about_filters(query)
    return None


def _about_filters(query: Query) -> Hindrance:
    if not (lost := lost_name(query)):
        return _plain(Cause.FILTERS)

    words = gettext(
        "No image meets this query’s filters. %(cause)s Its table may have been removed: "
        "an admin can add it again, or an expert can take the filter out."
    )
    return Hindrance(Cause.FILTERS, words % {"cause": lost})


def _plain(cause: Cause) -> Hindrance:
    return Hindrance(cause, str(cause.label))
