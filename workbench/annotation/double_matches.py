"""An item that is a match of two queries of one class set goes to an expert."""

from collections import Counter
from collections.abc import Collection

from django.db.models import Q

from labeling.consensus import Cause
from workbench.annotation.models import Query, Tally
from workbench.annotation.tallies import set_doubts


def doubt_double_matches(query: Query, items: Collection[int]) -> None:
    """Puts those of the items that match two classes in dispute, and takes the others out of it.

    Call it last in whatever may have changed their labels, with the query's lock held: it raises rivals' revisions.
    """
    if query.class_set_id is None:
        return

    classes = [query, *query.rivals]
    concerned = Tally.objects.filter(Q(match=True) | Q(doubt=Cause.CLASSES), query__in=classes, item_id__in=items)
    tallies = list(concerned)
    matches = Counter(tally.item_id for tally in tallies if tally.match)

    for one in classes:
        doubts: dict[int, Cause | None] = {}
        for tally in (tally for tally in tallies if tally.query_id == one.id):
            is_double = tally.match and matches[tally.item_id] > 1
            if tally.doubt == ("" if is_double else Cause.CLASSES):  # A doubt of another kind is left alone.
                doubts[tally.item_id] = Cause.CLASSES if is_double else None
        if doubts:
            set_doubts(one, doubts)
