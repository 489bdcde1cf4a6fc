"""Trains a model of change."""

from pathlib import Path
from typing import Any

from retrieval.encoders import Checkpoint, find_backbone, load_encoder
from retrieval.training.examples import Recipe
from retrieval.training.splits import Split
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import checkpoint_of, encoder_of, own_grids
from workbench.errors import Refusal
from workbench.jobs.progress import Progress
from workbench.pairs.grids import fill, grid_set_for, name_in
from workbench.training.handing import hand_over
from workbench.training.judging import compared as judge
from workbench.training.learning import STARTING_SECONDS, learn
from workbench.training.material import Material
from workbench.training.scoring import can_score
from workbench.versions.models import Version

__all__ = ["check_enough", "judge", "seconds_for", "train"]

FEWEST_MATCHED = 8  # pairs with a text, in the training split
# What an epoch costs for each pair, in images encoded: of the default module, and of tuning.
EPOCH, TUNING_EPOCH = 0.015, 4


def check_enough(vector_set: VectorSet, material: Material, method: str) -> None:
    matched = sum(bool(one.captions or one.matches) and not one.is_still for one in material[Split.TRAIN])
    if matched < FEWEST_MATCHED or not can_score(material[Split.VALIDATION]):
        raise Refusal(
            _(
                "There is too little to learn from. It takes %(least)s changed pairs with a caption or a match, and "
                "some more in other places to check against.",
                least=FEWEST_MATCHED,
            ),
            status=409,
        )


def seconds_for(vector_set: VectorSet, material: Material, method: str, options: dict[str, Any]) -> float:
    encoder, pairs = encoder_of(vector_set), len(material[Split.TRAIN])
    examples = [*material[Split.TRAIN], *material[Split.VALIDATION]]
    texts = {text for one in examples if not one.is_still for text in (*one.captions, *one.matches)}

    passes = bool(options["grid"] or options["image_backbone"]) + bool(options["tuning_epochs"])
    epochs = EPOCH * options["epochs"] * options["seeds"] + TUNING_EPOCH * options["tuning_epochs"]
    images = passes * vector_set.count + epochs * pairs
    return STARTING_SECONDS + len(texts) / encoder.texts_per_second + images / encoder.images_per_second


def train(vector_set: VectorSet, version: Version, material: Material, progress: Progress) -> bool:
    options, examples = version.options, material[Split.TRAIN]
    seeing, reading = _backbones(vector_set, options)
    grid_set = grid_set_for(vector_set, seeing, options["grid"] or own_grids(vector_set).side)
    if not fill(grid_set, progress):
        return False

    def write(folder: Path) -> list[int]:
        tuning = options["tuning_epochs"], str(seeing.folder), str(reading.folder)
        Recipe(version.method, options["epochs"], options["seeds"], *tuning).save(folder)
        hand_over(vector_set, examples, grid_set, load_encoder(reading), folder, progress, with_raw=bool(tuning[0]))
        return [example.row for example in examples]

    learn(version, material, "retrieval.training.running", write, progress)
    if options["tuning_epochs"]:
        seeing, reading = (find_backbone(str(version.folder / role)) for role in ("image", "text"))
        grid_set = grid_set_for(vector_set, seeing, grid_set.side)
        if not fill(grid_set, progress):
            return False

    version.grid_set = grid_set
    version.text_backbone, version.text_backbone_version = name_in(vector_set, reading), reading.version
    return True


def _backbones(vector_set: VectorSet, options: dict[str, Any]) -> tuple[Checkpoint, Checkpoint]:
    names = options["image_backbone"], options["text_backbone"]
    seeing, reading = (find_backbone(name) if name else checkpoint_of(vector_set) for name in names)
    if not seeing.sees:
        raise Refusal(_("%(model)s is not a vision transformer.", model=Path(seeing.name).name))
    if not reading.reads:
        raise Refusal(_("%(model)s is not a model of texts.", model=Path(reading.name).name))
    return seeing, reading
