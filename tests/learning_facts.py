"""Tries the losses and heads on synthetic vectors, in a process with torch: `python -m tests.learning_facts OUT`."""

import json
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from retrieval.learning.heads import Heads, slots_of
from retrieval.learning.lessons import LOSSES, Lessons, Plan
from retrieval.learning.losses import margins, symmetric_distillation, triplets
from retrieval.learning.pupil import Pupil
from retrieval.learning.running import train_heads
from retrieval.training import descent
from retrieval.vectors import normalise

KINDS, COUNT, WIDTH = 4, 80, 16
TEXTS = [f"kind {kind}" for kind in range(KINDS)]


def lessons():
    """The texts' vectors say nothing of the images, and the second sensor adds a shift."""
    dice, kinds = np.random.default_rng(0), np.arange(COUNT) % KINDS
    centres, texts = (normalise(dice.normal(size=(KINDS, WIDTH))) for _ in range(2))
    images = normalise(centres[kinds] + dice.normal(0, 0.1, (COUNT, WIDTH)))
    shifted = normalise(images + 1.5 * normalise(dice.normal(size=WIDTH)))
    links, rejections = np.c_[np.arange(COUNT), kinds], np.array([[0, 1]])
    others, sensors = np.r_[images, shifted], np.repeat([0, 1], COUNT)
    return Lessons(images, texts, slots_of(TEXTS), links, rejections, others, sensors, centres[:1], slots_of(["a"]))


def trained(out, given, *, stop_after=None, **options):
    torch.manual_seed(0)
    pupil = Pupil(given, Plan(**options), "cpu")
    out.mkdir(exist_ok=True)
    steps = len(list(islice(train_heads(pupil, given, 1, 0, out / "kept"), stop_after)))
    pupil.save(out)
    return Heads(out), steps


def facts(out):
    given, found = lessons(), {"accuracy": {}, "gap": {}}
    plans = {loss: {"loss": loss} for loss in LOSSES} | {term: {term: True} for term in ("uncertainty", "alignment")}
    for name, options in plans.items():
        heads, _ = trained(out / name, given, **options)
        scores = heads.images(given.images) @ heads.texts(given.texts, TEXTS).T
        found["accuracy"][name] = float(np.mean(scores.argmax(axis=1) == given.links[:, 1]))
        found["gap"][name] = float(
            np.linalg.norm(np.subtract(*heads.images(given.others).reshape(2, COUNT, -1).mean(1)))
        )

    unread = replace(
        given, texts=np.r_[given.texts, 0 * given.texts], slots=slots_of([*TEXTS, *map("a {}".format, TEXTS)])
    )
    found["stand_ins"] = (Pupil(unread, Plan(), "cpu").texts[KINDS:].numpy() @ given.texts.T).argmax(axis=1).tolist()

    descent.SECONDS_BETWEEN_CHECKPOINTS = 0
    trained(out / "killed", given, stop_after=90)
    heads, found["steps_after_a_kill"] = trained(out / "killed", given)
    found["is_as_unbroken"] = np.array_equal(heads.images(given.images), Heads(out / "infonce").images(given.images))

    found["margins"] = {name: margins(torch.tensor([-1, 0, 0.5, 1]), name).tolist() for name in LOSSES[1:]}
    cosines, matches = torch.tensor([[0.5], [0.6], [0.4]]), torch.tensor([[True], [False], [False]])
    found["triplets"] = [
        triplets(cosines, matches, torch.tensor([[False], [False], [is_rejected]]), torch.ones(1, 1), "fixed").item()
        for is_rejected in (False, True)
    ]
    first, second = torch.randn(2, 8, 4)
    found["distillation"] = [
        symmetric_distillation(*pair).item() for pair in ((first, first), (first, second), (second, first))
    ]
    return found


if __name__ == "__main__":
    Path(sys.argv[1], "facts.json").write_text(json.dumps(facts(Path(sys.argv[1]))))
