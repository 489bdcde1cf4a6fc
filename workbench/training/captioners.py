"""Tunes a small captioner on the project's captions, and compares it with its base."""

from collections.abc import Sequence
from contextlib import closing
from itertools import batched
from pathlib import Path
from typing import Any

from retrieval.captioning.asking import Brief, Pictures, Record
from retrieval.captioning.lessons import ADAPTER, Tuning, write_lesson
from retrieval.captioning.sources import Source, find_source, notes_of
from retrieval.errors import InputError
from retrieval.index import evenly
from retrieval.training.splits import Split
from retrieval.wording import _
from workbench import storage
from workbench.captioning.briefs import brief_of, pictures_of
from workbench.captioning.dealing import BATCH
from workbench.catalog.models import Item, VectorSet
from workbench.catalog.vector_sets import encoder_of
from workbench.errors import Refusal
from workbench.jobs.progress import Progress
from workbench.pairs.grids import GONE
from workbench.training.answers import Trust
from workbench.training.learning import STARTING_SECONDS, learn
from workbench.training.material import Example, Material, trust_to_check
from workbench.training.raw import GATHERING
from workbench.versions.models import Version
lazy from retrieval.captioning.apart import LocalCaptioner
lazy from retrieval.metrics.captions import compare

STAGES = {"own": _("Trying the tuned captioner"), "base": _("Trying its base")}
FEWEST_LEARNED, MOST_LEARNED, MOST_CHECKED = 8, 20_000, 300
# Costs for the default base, in images encoded: to see an image, an item's epoch, and to write about an item.
SEEING, EPOCH, WRITING = 1.1, 1.7, 2.5


def check_enough(vector_set: VectorSet, material: Material, method: str) -> None:
    if len(_learned(material)) < FEWEST_LEARNED or not _answered(material[Split.VALIDATION]):
        raise Refusal(
            _(
                "There is too little to learn from. It takes %(least)s items with a caption, and some more in other "
                "places to check against.",
                least=FEWEST_LEARNED,
            ),
            status=409,
        )


def seconds_for(vector_set: VectorSet, material: Material, method: str, options: dict[str, Any]) -> float:
    seeing = SEEING * (1 + vector_set.project.of_pairs)
    checked = len(STAGES) * len(_answered(material[Split.VALIDATION], MOST_CHECKED))
    images = len(_learned(material)) * (seeing + EPOCH * options["epochs"]) + checked * (seeing + WRITING)
    return 3 * STARTING_SECONDS + images / encoder_of(vector_set).images_per_second


def train(vector_set: VectorSet, version: Version, material: Material, progress: Progress) -> bool:
    def write(folder: Path) -> list[int]:
        examples, brief = _learned(material), brief_of(vector_set.project)
        find_source(version.options["base"])
        for number, example in enumerate(examples):
            progress.report(GATHERING, number, len(examples))
            write_lesson(folder, number, _pictures(example, brief), _records(example))

        Tuning(version.options["base"], version.options["epochs"], **vars(brief), count=len(examples)).save(folder)
        return [example.item for example in examples]  # Rows would not outlast a change of encoder.

    learn(version, material, "retrieval.captioning.tuning", write, progress)
    return True


def judge(vector_set: VectorSet, version: Version, material: Material, progress: Progress) -> dict[str, Any]:
    return against_base(version, material[Split.VALIDATION], progress) | {"did_better": False}


def against_base(version: Version, examples: Sequence[Example], progress: Progress) -> dict[str, Any]:
    """Both get the same instructions and pictures, and are held to the same grammar."""
    learned, trust = set(version.learned.tolist()), trust_to_check(examples)
    examples = _answered([one for one in examples if one.item not in learned and one.trust >= trust], MOST_CHECKED)
    if not examples:
        raise Refusal(_("There are no captions to check against. Caption more places."))

    own, right = find_source(str(storage.pull_folder(version.folder / ADAPTER))), list(map(_records, examples))
    notes = notes_of(own.adapter)
    brief = Brief(notes["instructions"], version.project.of_pairs, notes["side"])
    sources = {"own": own, "base": Source(own.base)}
    figures = {
        name: compare(_said(one, brief, examples, STAGES[name], progress), right) for name, one in sources.items()
    }
    return figures | {"unreviewed": sum(one.trust < Trust.PEOPLE for one in examples)}


def _said(source: Source, brief: Brief, examples: Sequence[Example], stage: str, progress: Progress) -> list[Record]:
    records = list[Record]()
    with closing(LocalCaptioner(source, brief)) as captioner:
        for some in batched(examples, BATCH, strict=False):
            progress.report(stage, len(records), len(examples))
            answers = captioner.describe({one.item: _pictures(one, brief) for one in some})
            records += [answer.record for _item, answer in answers if answer.record]
    return records


def _learned(material: Material) -> list[Example]:
    return _answered(material[Split.TRAIN], MOST_LEARNED)


def _answered(examples: Sequence[Example], most: int = MOST_LEARNED) -> list[Example]:
    """What a small captioner said, and nobody has reviewed, would teach it only its own mistakes."""
    found = [one for one in examples if one.answers and one.trust > Trust.SMALL]
    return [found[at] for at in evenly(len(found), most)]


def _records(example: Example) -> list[Record]:
    return [Record(not example.is_still if example.is_a_pair else None, answer) for answer in example.answers]


def _pictures(example: Example, brief: Brief) -> Pictures:
    try:
        return pictures_of(Item.objects.select_related("file__archive", "chip__scene").get(id=example.item), brief)
    except InputError:
        raise Refusal(GONE) from None
