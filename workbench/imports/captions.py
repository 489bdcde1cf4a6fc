"""Stores a file's captions, with what else it states of their items."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from workbench.captions.models import Caption, ReviewState, Revision
from workbench.captions.of_models import add_captions
from workbench.imports.readers.readings import Text
from workbench.projects.models import Project
from workbench.training.models import Stated


def new_texts(texts: Mapping[int, Sequence[Text]]) -> dict[tuple[int, str], Text]:
    """By item id and text. One that has been edited or rejected since it came does not come back."""
    had = set(Revision.objects.filter(caption__item_id__in=texts).values_list("caption__item_id", "text"))
    return {(item, one.text): one for item, own in texts.items() for one in own if (item, one.text) not in had}


@transaction.atomic
def store_texts(project: Project, source: str, texts: Mapping[int, Sequence[Text]]) -> int:
    """Returns how many were new."""
    Project.objects.select_for_update(no_key=True).get(id=project.id)
    captions = [
        Caption(
            **{"project": project, "item_id": item, "source": source},
            **{"text": text, "model": one.model, "is_changed": one.is_changed},
            review_state=ReviewState.ACCEPTED if one.is_reviewed else ReviewState.WAITING,
        )
        for (item, text), one in new_texts(texts).items()
    ]
    add_captions(captions)
    return len(captions)


def store_stated(field: str, values: Mapping[int, object]) -> None:
    """By item id: their `split`, or whether each `is_changed`."""
    rows = [Stated(item_id=item, **{field: value}) for item, value in values.items()]
    Stated.objects.bulk_create(rows, update_conflicts=True, unique_fields=["item"], update_fields=[field])
