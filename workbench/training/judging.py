"""Compares a new version with the model in use, on validation."""

from typing import Any

from retrieval.training.splits import Split
from workbench.catalog.models import VectorSet
from workbench.jobs.progress import Progress
from workbench.training.material import Material, unseen_by
from workbench.training.scoring import can_score, figures_on, merit, over_seeds
from workbench.versions.lookup import version_in_use
from workbench.versions.models import Version


def compared(
    vector_set: VectorSet, version: Version, material: Material, progress: Progress, *, most_texts: int = 0
) -> dict[str, Any]:
    """Chooses its seed. The model in use is scored again, since the validation split may have grown."""
    current = version_in_use(version.project_id)
    examples = unseen_by(version, material[Split.VALIDATION])
    if can_score(unseen_by(current, examples)):
        examples = unseen_by(current, examples)

    rival, *each = (
        figures_on(vector_set, examples, one, progress, seed=seed, most_texts=most_texts)
        for one, seed in [(current, None), *((version, seed) for seed in range(version.options["seeds"]))]
    )
    version.seed = max(range(len(each)), key=lambda seed: merit(each[seed]))
    return each[version.seed] | {
        "over_seeds": over_seeds(each),
        "against": rival | {"version": current.number if current else 0},
        "did_better": merit(each[version.seed]) > merit(rival),
    }
