"""Captions that no person here wrote: a model's, and those from files."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from retrieval.captioning.asking import Record
from workbench.captions.languages import language_of
from workbench.captions.models import Caption, Loan, ReviewState, Revision, Skip
from workbench.captions.revising import locked
from workbench.catalog.models import Item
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


@transaction.atomic
def discard_unreviewed(project: Project, model: str) -> int:
    """Returns how many went. An item keeps all of the model's if anyone has touched one of them."""
    own = project.captions.filter(model=model)
    list(Item.objects.select_for_update(no_key=True).filter(id__in=own.values("item")).values_list("id"))

    touched = own.exclude(revision=1, review_state=ReviewState.WAITING).values("item")
    untouched: Any = own.exclude(item__in=touched)
    for table in (Loan, Skip, Revision):
        table.objects.filter(caption__in=untouched).delete()
    return untouched._raw_delete(untouched.db)  # Django's own would load every row.
