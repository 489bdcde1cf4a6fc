"""Stores a file's captions, with what else it states of their items."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from workbench.captions.models import UNREVIEWED, Caption, ReviewState, Revision
from workbench.captions.of_models import add_captions
from workbench.imports.readers.readings import Text
from workbench.projects.models import Project
from workbench.training.models import Stated


def new_texts(texts: Mapping[int, Sequence[Text]]) -> dict[tuple[int, str, str], Text]:
    """By item id, text and model. One that has been edited or rejected since it came does not come back."""
    revisions = Revision.objects.filter(caption__item_id__in=texts)
    had = set(revisions.values_list("caption__item_id", "text", "caption__model"))
    # A person's caption is new beside a model's of the same words, unless someone has vouched for that.
    reviewed = revisions.filter(caption__in=Caption.objects.filter(item__in=texts).exclude(UNREVIEWED))
    had |= {(*row, "") for row in reviewed.values_list("caption__item_id", "text")}
    wanted = ((item, one) for item, own in texts.items() for one in own if (item, one.text, one.model) not in had)
    return {(item, one.text, one.model): one for item, one in wanted}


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
        for (item, text, _model), one in new_texts(texts).items()
    ]
    add_captions(captions)
    return len(captions)


def store_stated(field: str, values: Mapping[int, object]) -> None:
    """By item id: their `split`, or whether each `is_changed`."""
    rows = [Stated(item_id=item, **{field: value}) for item, value in values.items()]
    Stated.objects.bulk_create(rows, update_conflicts=True, unique_fields=["item"], update_fields=[field])
