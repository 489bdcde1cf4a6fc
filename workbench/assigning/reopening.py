"""New imagery offers to reopen a closed query."""

from django.utils.translation import gettext_noop

from workbench.annotation.models import Query
from workbench.assigning.controls import changing, last_item
from workbench.assigning.pieces import Piece
from workbench.catalog.models import OFFERED
from workbench.projects.changes import log_change
from workbench.teaching.filters import items_kept


def new_images(piece: Piece) -> int:
    """How many have come since it was closed, or since the offer was dismissed, that its filters keep."""
    query = piece.first
    if query.state != Query.State.CLOSED or query.closed_at_item is None or query.replaced_by_id:
        return 0

    new = query.project.items.filter(id__gt=query.closed_at_item, **OFFERED)
    if query.filters and new.exists():
        return int((items_kept(query) > query.closed_at_item).sum())
    return new.count()


def dismiss_new_images(query: Query) -> None:
    """The offer comes again with the next imagery."""
    with changing(query) as piece:
        if new_images(piece):
            piece.rows.update(closed_at_item=last_item(query.project))
            words = gettext_noop("Kept the query “%(text)s” closed to new imagery.")
            log_change(query.project_id, words, text=piece.title)
