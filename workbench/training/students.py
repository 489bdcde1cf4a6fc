"""Trains a light student of the project's encoder. It needs imagery, and no labels."""

from pathlib import Path
from typing import Any

import numpy as np

from retrieval.encoders import find_backbone
from retrieval.learning.lessons import ATTENDED_IMAGES, STUDENT_START, Pictures
from retrieval.training.splits import Split
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import encoder_of
from workbench.errors import Refusal
from workbench.jobs.progress import Progress
from workbench.search.indexes import stored_vectors
from workbench.training.forgetting import common_agreement
from workbench.training.learning import STARTING_SECONDS, learn
from workbench.training.lessons import unheld_rows
from workbench.training.material import Material
from workbench.training.of_images import PROGRAM, VALIDATION_TEXTS, check_encoder, note_encoder, plan_of
from workbench.training.raw import gathered_pixels
from workbench.training.scoring import can_score, figures_on
from workbench.versions.lookup import encoder_in
from workbench.versions.models import Version

FEWEST_IMAGES, MOST_IMAGES = 32, 10_000
HELD_OUT_SHARE, MOST_CHECKED = 0.05, 1000
EPOCH = 0.08  # what it costs for each image, in images that the teacher encodes


def check_enough(vector_set: VectorSet, material: Material, method: str) -> None:
    check_encoder(vector_set, method)
    if len(_rows(vector_set, material)) < FEWEST_IMAGES:
        raise Refusal(_("A student needs more than %(least)s images to learn from.", least=FEWEST_IMAGES), status=409)


def seconds_for(vector_set: VectorSet, material: Material, method: str, options: dict[str, Any]) -> float:
    count = len(_rows(vector_set, material))
    images = min(count, ATTENDED_IMAGES) + EPOCH * options["epochs"] * count
    return 4 * STARTING_SECONDS + images / encoder_of(vector_set).images_per_second


def train(vector_set: VectorSet, version: Version, material: Material, progress: Progress) -> bool:
    def write(folder: Path) -> list[int]:
        rows = _rows(vector_set, material)
        plan_of(vector_set, version, start=str(find_backbone(STUDENT_START).folder)).save(folder)
        pixels = gathered_pixels(vector_set, encoder_of(vector_set), rows.tolist(), folder, progress)
        Pictures(pixels, stored_vectors(vector_set, rows)).save(folder)
        return rows.tolist()

    learn(version, material, PROGRAM, write, progress)
    note_encoder(version)
    version.data["vectors"] = str(vector_set.uid)
    return True


def judge(vector_set: VectorSet, version: Version, material: Material, progress: Progress) -> dict[str, Any]:
    """Against its teacher, on images that it has not seen. It is never switched in unasked."""
    unseen = np.setdiff1d(np.arange(vector_set.count), version.learned)
    figures = {
        "agreement": common_agreement(vector_set, version, unseen, MOST_CHECKED, progress),
        "speed": encoder_in(vector_set, version).images_per_second / encoder_of(vector_set).images_per_second,
        "did_better": False,
    }
    if not can_score(examples := material[Split.VALIDATION]):
        return figures

    teachers, own = (
        figures_on(vector_set, examples, one, progress, most_texts=VALIDATION_TEXTS) for one in (None, version)
    )
    return own | figures | {"against": teachers | {"version": 0}}


def _rows(vector_set: VectorSet, material: Material) -> np.ndarray:
    rows = unheld_rows(vector_set, material, MOST_IMAGES)
    return rows[max(2, int(HELD_OUT_SHARE * len(rows))) :]
