"""Takes in a file of captions. Importing it again changes nothing."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched

from django.db import transaction
from django.utils.translation import gettext_noop

from retrieval.tables.matching import IMAGE_NAME, KnownFile, match_files
from retrieval.training.caption_json import Described
from retrieval.wording import _
from workbench.captions.languages import language_of
from workbench.captions.models import Caption, ReviewState, Revision
from workbench.errors import Refusal
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.training.models import Stated

ITEMS_AT_ONCE = 500


@dataclass(frozen=True)
class Imported:
    items: int
    captions: int  # that are new
    unmatched: list[str]


def import_captions(*, project: Project, source: str, rows: Sequence[Described]) -> Imported:
    known = [
        KnownFile(item, name, "", name) for item, name in project.items.filter(retired=False).values_list("id", "name")
    ]
    item_of = _items_named(rows, known)
    if not item_of:
        raise Refusal(
            _(
                "No name in %(source)s is an item of this project: it has %(given)s where %(wanted)s would fit.",
                source=source,
                given=rows[0].name[:200],
                wanted=known[0].name if known else _("none"),
            )
        )

    matched = [(item_of[number], row) for number, row in enumerate(rows) if number in item_of]
    added = sum(_store(project, source, some) for some in batched(matched, ITEMS_AT_ONCE, strict=False))
    if added:
        log_change(project.id, gettext_noop("Imported the captions in %(name)s."), name=source)
    unmatched = [row.name for number, row in enumerate(rows) if number not in item_of]
    return Imported(len(set(item_of.values())), added, unmatched)


def _items_named(rows: Sequence[Described], known: Sequence[KnownFile]) -> dict[int, int]:
    """By row. The images may have been saved in another format since the file was written."""
    found: dict[int, int] = {}
    for names in ([row.name for row in rows], [IMAGE_NAME.sub("", row.name) for row in rows]):
        matches = match_files(names, known)
        own = {row: item for item, row in matches.row_of.items()}
        repeats = {
            row: own[first] for row, first in matches.rivals.items() if first in own and names[row] == names[first]
        }
        taken = set(found.values())
        found = {row: item for row, item in (own | repeats).items() if item not in taken} | found
    return found


@transaction.atomic
def _store(project: Project, source: str, rows: Sequence[tuple[int, Described]]) -> int:
    Project.objects.select_for_update(no_key=True).get(id=project.id)
    stated = {item: Stated(item_id=item, split=row.split, is_changed=row.is_changed) for item, row in rows}
    for name in ("split", "is_changed"):
        given = [one for one in stated.values() if getattr(one, name) is not None]
        Stated.objects.bulk_create(given, update_conflicts=True, unique_fields=["item"], update_fields=[name])

    # By its first revision, so that one which has been edited or rejected does not come back.
    had = set(Revision.objects.filter(caption__item_id__in=stated, number=1).values_list("caption__item_id", "text"))
    new = dict.fromkeys((item, text) for item, row in rows for text in row.texts if (item, text) not in had)
    own = {"project": project, "source": source, "review_state": ReviewState.ACCEPTED, "revision": 1}
    captions = [Caption(item_id=item, text=text, language=language_of(text), **own) for item, text in new]

    Caption.objects.bulk_create(captions)
    first = {"number": 1, "base": 0, "kind": Revision.Kind.WROTE, "digest": hashlib.sha256(source.encode()).hexdigest()}
    Revision.objects.bulk_create(
        Revision(caption=one, text=one.text, language=one.language, **first) for one in captions
    )
    return len(captions)
