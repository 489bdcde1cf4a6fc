"""Finds out whether a model of single images does worse than the untrained search on what it was not taught."""

from typing import Any

import numpy as np

from retrieval.index import evenly
from retrieval.learning.everyday import CHECKED
from retrieval.learning.lessons import HEADS
from retrieval.training.splits import Split
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import vacant_rows
from workbench.jobs.progress import Progress
from workbench.training.lessons import held_out_queries
from workbench.training.material import Material
from workbench.training.scoring import scores_of
from workbench.versions.models import Version
lazy from retrieval.metrics.ranks import agreement, mean_average_precision

ITEMS, ITEMS_TO_ENCODE = 4096, 256
LEAST_AGREEMENT, MOST_PRECISION_LOST = 85, 3  # in points


def forgetting(vector_set: VectorSet, version: Version, material: Material, progress: Progress) -> dict[str, Any]:
    most = ITEMS if version.method == HEADS else ITEMS_TO_ENCODE
    kept = common_agreement(vector_set, version, np.arange(vector_set.count), most, progress)
    found: dict[str, Any] = {"agreement": kept, "queries": [], "forgets": kept < LEAST_AGREEMENT}

    examples = [*material[Split.TRAIN], *material[Split.VALIDATION]]
    examples = [examples[at] for at in evenly(len(examples), most)]
    texts = [text for text in held_out_queries(material) if any(text in one.matches for one in examples)]
    if not texts:
        return found

    rows = np.array([one.row for one in examples])
    matches = np.array([[text in one.matches for one in examples] for text in texts])
    before, after = (
        mean_average_precision(scores_of(vector_set, rows, texts, one, progress), matches) for one in (None, version)
    )
    has_lost = after < before - MOST_PRECISION_LOST
    return found | {"queries": texts, "before": before, "after": after, "forgets": found["forgets"] or has_lost}


def common_agreement(vector_set: VectorSet, version: Version, rows: np.ndarray, most: int, progress: Progress) -> float:
    rows = np.setdiff1d(rows, vacant_rows(vector_set))
    rows = rows[evenly(len(rows), most)]
    return agreement(*(scores_of(vector_set, rows, CHECKED, one, progress) for one in (None, version)))
