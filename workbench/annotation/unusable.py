"""Derives `Item.unusable`: a standing vote says so in some query, and no expert has restored the item."""

from collections.abc import Collection

from django.db.models import F, QuerySet

from workbench.annotation.models import Query, Task, Verdict
from workbench.catalog.models import Item, VectorSet


def unusable_votes(project_id: int) -> QuerySet[Task]:
    """Those that count. On a restored item such a vote is as good as unsure."""
    # The queries are named, so that an item's votes are found through the index that starts with the query.
    queries = list(Query.objects.filter(project_id=project_id).values_list("id", flat=True))
    return Task.objects.filter(query_id__in=queries, verdict=Verdict.UNUSABLE, set_aside=False, item__restoration=None)


def restored_items(project_id: int) -> set[int]:
    """Few, since an expert looks at each. The project is left out of the query, which would walk all its items."""
    rows = Item.objects.filter(restoration__isnull=False).values_list("id", "project_id")
    return {item for item, project in rows if project == project_id}


def lock_flags(project_id: int) -> None:
    """Votes in two queries hold two locks, and would not see each other. This one is the project's.

    It is taken after any query's, and an ingest holds it while it saves items.
    """
    VectorSet.objects.select_for_update(no_key=True).filter(project_id=project_id).first()


def set_flags(project_id: int, items: Collection[int]) -> None:
    """Inside the transaction that changed what these items' flags follow from."""
    lock_flags(project_id)
    marked = set(unusable_votes(project_id).filter(item_id__in=items).values_list("item_id", flat=True))

    taken_out = Item.objects.filter(id__in=marked, unusable=False).update(unusable=True)
    brought_back = Item.objects.filter(id__in=set(items) - marked, unusable=True).update(unusable=False)
    if taken_out or brought_back:
        VectorSet.objects.filter(project_id=project_id).update(revision=F("revision") + 1)
