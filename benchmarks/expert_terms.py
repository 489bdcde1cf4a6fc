"""What each term of the routed experts adds, in short runs on the project "rsicd" in TERRASIFT_HOME.

The last images of the training split are held out. The heads learn from the rest, and then each variant's experts from
the same part of it. FOLDER keeps the trunks' output, which they share.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import django
import numpy as np
import torch

from retrieval.learning.heads import Heads
from retrieval.learning.lessons import EPOCHS, EXPERTS, HEADS, LORA, Lessons, Plan
from retrieval.learning.pupil import Pupil
from retrieval.learning.routing import Adapting
from retrieval.learning.running import train_heads
from retrieval.metrics.ranks import recalls
from retrieval.training.examples import Raw

HELD_OUT = 300
WHOLE = {"method": EXPERTS, "uncertainty": True, "distillation": True, "cross_modal": True}
VARIANTS = {
    "Experts": WHOLE,
    **{f"Without {term}": WHOLE | {term: False} for term in ("uncertainty", "distillation", "cross_modal")},
    "LoRA": {"method": LORA},
}


def prepare(folder):
    """Returns the encoder's name, and the texts."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
    django.setup()
    from workbench.catalog.models import VectorSet
    from workbench.catalog.vector_sets import encoder_of
    from workbench.jobs.progress import Progress
    from workbench.training.lessons import hand_over, syllabus_of
    from workbench.training.material import material_of
    from workbench.training.options import TEXTS_READ

    vector_set = VectorSet.objects.get(project__name="rsicd")
    material = material_of(vector_set)
    if not (folder / "terms.npy").exists():
        folder.mkdir(exist_ok=True)
        hand_over(
            vector_set, material, encoder_of(vector_set), folder, Progress(), most_texts=TEXTS_READ, with_raw=True
        )
    return vector_set.project.encoder, np.array(syllabus_of(vector_set, material).texts)


class Fold:
    """The held-out images, with one text of each."""

    def __init__(self, lessons, words):
        self.first = len(lessons.images) - HELD_OUT
        links = lessons.links[lessons.links[:, 0] >= self.first]
        self.images, own = np.unique(links[:, 0], return_index=True)
        self.texts = np.unique(links[own, 1])
        self._words, links = list(words[self.texts]), set(map(tuple, links.tolist()))
        self._matches = np.array([[(image, text) in links for image in self.images] for text in self.texts])

    def scores(self, adapting, heads):
        list(adapting.cache(self.images, self.texts))
        images = np.concatenate([adapting.images(rows) for rows in np.array_split(self.images, 20)])
        texts = np.concatenate([adapting.texts(rows) for rows in np.array_split(self.texts, 10)])
        return heads.texts(texts, self._words) @ heads.images(images).T

    def mean_recall(self, scores):
        return np.mean([[*recalls(*one).values()] for one in ((scores, self._matches), (scores.T, self._matches.T))])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--images", type=int, default=640, help="that the experts learn from")
    arguments = parser.parse_args()

    (encoder, words), folder = prepare(arguments.folder), arguments.folder
    lessons, raw = Lessons.load(folder), Raw.load(folder)
    fold = Fold(lessons, words)
    rest, part = (
        replace(lessons, links=lessons.links[lessons.links[:, 0] < end]) for end in (fold.first, arguments.images)
    )

    torch.manual_seed(0)
    start = Pupil(rest, Plan(), "cpu")
    list(train_heads(start, rest, EPOCHS[HEADS], 0, None))
    for name, terms in {"Heads alone": WHOLE | {"epochs": 0}, **VARIANTS}.items():
        torch.manual_seed(0)
        plan = Plan(**{"encoder": encoder, "epochs": 1} | terms)
        adapting, pupil = Adapting(plan, raw, lessons.images, folder, "cpu"), Pupil(rest, plan, "cpu")
        pupil.load_state_dict(start.state_dict())
        if plan.epochs:
            list(adapting.cache(np.arange(arguments.images), adapting.texts_drawn(part)))
            list(adapting.train(pupil, part, None))

        pupil.save(folder / "heads")
        print(f"{name}: {fold.mean_recall(fold.scores(adapting, Heads(folder / 'heads'))):.1f}", flush=True)


if __name__ == "__main__":
    main()
