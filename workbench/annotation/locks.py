from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Q

from workbench.annotation.models import Query


@contextmanager
def locked(query: Query) -> Iterator[None]:
    """A transaction in which nobody else claims, votes or rules on this query, or on the rest of its class set.

    `query.revision` is then current.
    """
    which = Q(id=query.id) | Q(class_set_id=query.class_set_id) if query.class_set_id else Q(id=query.id)
    with transaction.atomic():
        # SQLite has no row locks, and needs none: a transaction holds the whole database.
        rows = Query.objects.select_for_update(no_key=True).filter(which).order_by("id")
        query.revision = dict(rows.values_list("id", "revision"))[query.id]
        yield
