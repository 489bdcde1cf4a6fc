"""A project's captions and labels, dealt into splits."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from django.db.models import Q
from shapely.geometry import shape

from retrieval.imagery.tiling import Window
from retrieval.training.splits import Split, Spot, deal_splits
from workbench.annotation.models import Label
from workbench.captions.decisions import Said, shows_change
from workbench.captions.models import UNREVIEWED, Caption, ReviewState
from workbench.catalog.models import OFFERED, Item, VectorSet
from workbench.catalog.vector_sets import with_rows
from workbench.training.answers import Trust, Written, best_answers
from workbench.versions.models import Version

ENOUGH_TO_CHECK = 20
WINDOW = [f"chip__{name}" for name in Window._fields]


@dataclass
class Example:
    item: int
    name: str
    row: int  # in the index
    is_a_pair: bool
    is_changed: bool | None
    answers: list[list[str]] = field(default_factory=list)  # each is a person's caption, or all of a model's
    trust: Trust = Trust.PEOPLE  # in those
    matches: list[str] = field(default_factory=list)  # the texts of the queries that it matches
    rejections: list[str] = field(default_factory=list)  # and of those that it does not

    @property
    def captions(self) -> list[str]:
        return [text for answer in self.answers for text in answer]

    @property
    def is_still(self) -> bool:
        return self.is_a_pair and self.is_changed is False

    def take(self, captions: Sequence[Written]) -> None:
        self.trust, answers = best_answers(captions)
        self.answers = [[one.text for one in answer] for answer in answers]
        if self.is_a_pair and self.is_changed is None:
            said = [Said(one.text, one.is_changed, not one.is_unreviewed) for answer in answers for one in answer]
            self.is_changed = shows_change([*said, *map(Said, self.matches)])


Material = dict[Split, list[Example]]


def material_of(vector_set: VectorSet) -> Material:
    """Each split's items by name. One that was only ever rejected has no text, and is a negative."""
    project = vector_set.project
    captions = Caption.objects.filter(project=project).exclude(review_state=ReviewState.REJECTED)
    labels = Label.objects.filter(query__project=project, query__replaced_by=None, disputed=False)
    labels = labels.exclude(query__key__text="")
    is_known = Q(id__in=captions.values("item")) | Q(id__in=labels.values("item")) | Q(stated__isnull=False)

    found = list(_with_spots(vector_set, is_known))
    examples = {item: example for item, example, _spot in found}
    for item, text, match in labels.order_by("query_id").values_list("item_id", "query__key__text", "match").iterator():
        if item in examples:
            (examples[item].matches if match else examples[item].rejections).append(text)
    written = captions.annotate(is_unreviewed=UNREVIEWED).order_by("item_id", "id")
    for item, rows in groupby(written.values_list("item_id", *Written._fields).iterator(), itemgetter(0)):
        if item in examples:
            examples[item].take([Written(*row[1:]) for row in rows])

    material = defaultdict(list)
    for example, split in zip(examples.values(), deal_splits([spot for *_, spot in found]), strict=True):
        material[split].append(example)
    return {split: sorted(material[split], key=lambda example: example.name) for split in Split}


def summary_of(material: Material) -> dict[str, object]:
    learned = [(one.name, one.is_changed, one.captions, one.matches) for one in material[Split.TRAIN]]
    counts = {
        split.name.lower(): {
            "items": len(examples),
            "captions": sum(len(one.captions) for one in examples),
            "matches": sum(len(one.matches) for one in examples),
        }
        for split, examples in material.items()
    }
    return {**counts, "digest": hashlib.sha256(repr(learned).encode()).hexdigest()[:24]}


def trust_to_check(examples: Sequence[Example]) -> Trust:
    """Captions that nobody has reviewed are the truth only where better ones are too few."""
    trusts = sorted((one.trust for one in examples if one.answers and not one.is_still), reverse=True)
    return trusts[:ENOUGH_TO_CHECK][-1] if trusts else Trust.SMALL


def unseen_by(version: Version | None, examples: Sequence[Example]) -> list[Example]:
    """An import can move an item that a model has learned from into another split."""
    learned = set(version.learned.tolist()) if version else set()
    return [example for example in examples if example.row not in learned]


def _with_spots(vector_set: VectorSet, which: Q) -> Iterator[tuple[int, Example, Spot]]:
    items = with_rows(vector_set, Item.objects.filter(which, project=vector_set.project, **OFFERED))
    items = items.filter(row__lt=vector_set.size).order_by("id")
    stated = ("stated__is_changed", "stated__split")
    ground = ("chip__footprint", "chip__scene__sha256", "pair__before__chip__scene__sha256", *WINDOW)
    for item, name, row, is_changed, split, footprint, scene, earlier, *edges in items.values_list(
        "id", "name", "row", *stated, *ground
    ).iterator():
        scenes, stated_split = list(filter(None, (earlier, scene))), None if split is None else Split(split)
        spot = Spot(scenes, Window(*edges), footprint and shape(footprint), stated_split)
        yield item, Example(item, name, row, bool(earlier), is_changed), spot
