from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from workbench.annotation.models import Query


@contextmanager
def locked(query: Query) -> Iterator[None]:
    """A transaction in which nobody else claims, votes or rules on this query. `query.revision` is then current."""
    with transaction.atomic():
        # SQLite has no row locks, and needs none: a transaction holds the whole database.
        row = Query.objects.select_for_update(no_key=True).filter(id=query.id)
        query.revision = row.values_list("revision", flat=True).get()
        yield
