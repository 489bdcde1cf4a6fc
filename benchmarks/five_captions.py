"""Mean recall as papers give it, for the project "rsicd" in TERRASIFT_HOME: five captions an image, repeats and all."""

import json
import os
import sys
from pathlib import Path

import django
import numpy as np

from retrieval.metrics.ranks import RANKS
from retrieval.training.caption_json import described_in


def recalls(scores, matches):
    """Of two equal scores, the earlier comes first."""
    order = np.argsort(-scores, axis=1, kind="stable")
    return [100 * np.take_along_axis(matches, order[:, :rank], axis=1).any(axis=1).mean() for rank in RANKS]


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
    django.setup()
    from workbench.catalog.models import VectorSet
    from workbench.catalog.vector_sets import with_rows
    from workbench.jobs.progress import Progress
    from workbench.training.scoring import scores_of
    from workbench.versions.lookup import version_in_use

    images = json.loads(Path(sys.argv[1], "captions.json").read_text())["images"]
    said = described_in(
        [one | {"sentences": [text]} for one in images if one["split"] == "test" for text in one["sentences"]]
    )
    names, owners = np.unique([one.name for one in said], return_inverse=True)
    matches = owners[:, None] == np.arange(len(names))

    vector_set = VectorSet.objects.get(project__name="rsicd")
    row_of = dict(with_rows(vector_set, vector_set.project.items.all()).values_list("name", "row"))
    rows, texts = np.array([row_of[name] for name in names]), [one.texts[0] for one in said]
    for title, version in (("Untrained", None), ("In use", version_in_use(vector_set.project_id))):
        scores = scores_of(vector_set, rows, texts, version, Progress())
        found = [*recalls(scores, matches), *recalls(scores.T, matches.T)]
        print(f"{title}, five captions an image: {np.round(found, 1)}, mean {np.mean(found):.1f}")


if __name__ == "__main__":
    main()
