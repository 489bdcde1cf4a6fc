"""Captions that no person here wrote: a model's, and those from files."""

from collections.abc import Sequence
from itertools import batched

from django.db import transaction
from django.db.models import QuerySet

from retrieval.captioning.asking import Record
from workbench.captions.languages import language_of
from workbench.captions.models import UNREVIEWED, Caption, Revision
from workbench.captions.revising import locked
from workbench.catalog.models import Item
from workbench.catalog.vector_sets import ROWS_IN_A_QUERY
from workbench.projects.models import Project


def add_captions(captions: Sequence[Caption]) -> None:
    """Each gets its language, and its first revision."""
    for one in captions:
        one.language, one.revision = language_of(one.text), 1
    Caption.objects.bulk_create(captions)

    first = {"number": 1, "base": 0, "kind": Revision.Kind.WROTE, "digest": ""}
    Revision.objects.bulk_create(
        Revision(caption=one, text=one.text, language=one.language, is_changed=one.is_changed, **first)
        for one in captions
    )


def add_record(item: Item, model: str, record: Record, doubt: float) -> bool:
    """Whole or not at all. Says whether it was the model's first for this item."""
    shared = {"project_id": item.project_id, "model": model, "is_changed": record.durable_change, "doubt": doubt}
    with locked(item.id):
        if is_new := not item.captions.filter(model=model).exists():
            add_captions([Caption(item=item, text=text, **shared) for text in record.captions])
    return is_new


def discard_unreviewed(project: Project, model: str) -> int:
    """Returns how many went. An item keeps all of the model's if one is reviewed, or came from a file."""
    own = project.captions.filter(model=model)
    items = list(own.order_by("item_id").values_list("item", flat=True).distinct())
    return sum(_discard(own.filter(item__in=some), some) for some in batched(items, ROWS_IN_A_QUERY, strict=False))


@transaction.atomic
def _discard(captions: QuerySet[Caption], items: Sequence[int]) -> int:
    list(Item.objects.select_for_update(no_key=True).filter(id__in=items).order_by("id").values_list("id"))
    kept = captions.exclude(UNREVIEWED, source="").values("item")
    return captions.exclude(item__in=kept).only("id").delete()[1].get(Caption._meta.label, 0)
