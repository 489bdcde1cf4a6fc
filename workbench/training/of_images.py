"""Trains heads, or experts with heads, for a project of single images."""

from dataclasses import fields
from pathlib import Path
from statistics import fmean
from typing import Any

from django.conf import settings

from retrieval.encoders import find_backbone
from retrieval.encoders.checkpoints import TRAINED_HERE
from retrieval.index import evenly
from retrieval.learning.everyday import CHECKED, PRACTISED
from retrieval.learning.lessons import EPOCHS, HEADS, Plan, heads_steps
from retrieval.training.splits import Split
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import checkpoint_of, encoder_of
from workbench.errors import Refusal
from workbench.jobs.progress import Progress
from workbench.training.forgetting import ITEMS_TO_ENCODE, forgetting
from workbench.training.judging import compared
from workbench.training.learning import STARTING_SECONDS, learn
from workbench.training.lessons import hand_over, syllabus_of
from workbench.training.material import Material
from workbench.training.phrases import known_vectors
from workbench.training.scoring import can_score
from workbench.versions.models import Version

PROGRAM = "retrieval.learning.running"
FEWEST_MATCHED = 20  # images with a text, in the training split
VALIDATION_TEXTS = 600
# Costs, in texts encoded: a step of the heads. In images encoded: the experts' cache, an epoch, and their pass.
STEP, CACHE, EPOCH, PASS = 0.8, 1.3, 0.55, 1.17


def check_enough(vector_set: VectorSet, material: Material, method: str) -> None:
    check_encoder(vector_set, method)
    matched = sum(bool(one.captions or one.matches) for one in material[Split.TRAIN])
    if matched < FEWEST_MATCHED or not can_score(material[Split.VALIDATION]):
        raise Refusal(
            _(
                "There is too little to learn from. It takes %(least)s images with a caption or a match, and "
                "some more in other places to check against.",
                least=FEWEST_MATCHED,
            ),
            status=409,
        )


def seconds_for(vector_set: VectorSet, material: Material, method: str, options: dict[str, Any]) -> float:
    encoder, syllabus = encoder_of(vector_set), syllabus_of(vector_set, material)
    captions = [text for one in material[Split.VALIDATION] for text in one.captions]
    asked = [captions[at] for at in evenly(len(captions), VALIDATION_TEXTS)]
    read = list({*syllabus.texts[: options["texts"]], *asked, *PRACTISED, *CHECKED})
    texts: float = len(read) - len(known_vectors(encoder, read))

    epochs = options["epochs"] if method == HEADS else EPOCHS[HEADS]
    texts += STEP * options["seeds"] * heads_steps(len(syllabus.rows), epochs)
    if method == HEADS:
        return STARTING_SECONDS + texts / encoder.texts_per_second

    texts += min(len(syllabus.texts), options["epochs"] * len(syllabus.rows)) + len(asked)
    encoded = (
        vector_set.count - len(syllabus.rows) + len(material[Split.VALIDATION]) + min(ITEMS_TO_ENCODE, vector_set.count)
    )
    images = (CACHE + EPOCH * options["epochs"]) * len(syllabus.rows) + PASS * encoded
    return 4 * STARTING_SECONDS + texts / encoder.texts_per_second + images / encoder.images_per_second


def train(vector_set: VectorSet, version: Version, material: Material, progress: Progress) -> bool:
    has_experts, options = version.method != HEADS, version.options

    def write(folder: Path) -> list[int]:
        plan_of(vector_set, version).save(folder)
        encoder = encoder_of(vector_set)
        return hand_over(
            vector_set, material, encoder, folder, progress, most_texts=options["texts"], with_raw=has_experts
        )

    learn(version, material, PROGRAM, write, progress)
    if has_experts:
        note_encoder(version)
    return True


def judge(vector_set: VectorSet, version: Version, material: Material, progress: Progress) -> dict[str, Any]:
    figures = compared(vector_set, version, material, progress, most_texts=VALIDATION_TEXTS)
    untaught = forgetting(vector_set, version, material, progress)
    did_better = figures["did_better"] and searches_as_well(figures, figures["against"]) and not untaught["forgets"]
    return figures | {"untaught": untaught, "did_better": did_better}


def searches_as_well(figures: dict[str, Any], rival: dict[str, Any]) -> bool:
    """Half of the mean recall is from images to texts, and on a small split that half can win by luck."""
    own, others = (fmean(one["text_to_item"].values()) for one in (figures, rival))
    return own >= others and figures["mean_average_precision"] >= rival["mean_average_precision"]


def check_encoder(vector_set: VectorSet, method: str) -> None:
    """A web server that has no model leaves this to the job."""
    if method != HEADS and not settings.ASKS_FOR_SCORING and checkpoint_of(vector_set).family in TRAINED_HERE:
        raise Refusal(_("This project’s encoder is a student, on which only heads can be trained."), status=409)


def plan_of(vector_set: VectorSet, version: Version, **more: Any) -> Plan:
    names = {field.name for field in fields(Plan)}
    options = {name: value for name, value in version.options.items() if name in names}
    return Plan(method=version.method, encoder=vector_set.project.encoder, **options, **more)


def note_encoder(version: Version) -> None:
    version.text_backbone = version.encoder_name
    version.text_backbone_version = find_backbone(str(version.folder / "encoder")).version
