"""Trains on a folder of lessons, as `retrieval.training.launching` starts it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from retrieval.learning.batches import Batches
from retrieval.learning.heads import HEADS_FILE
from retrieval.learning.lessons import EPOCHS, HEADS, HEADS_BATCH, STUDENT, TAUGHT, Lessons, Plan, heads_steps
from retrieval.learning.pupil import Pupil
from retrieval.training.descent import Step, descend
from retrieval.training.examples import Raw
from retrieval.training.launching import News, serve_parent

# What filling the cache costs, and the last pass over it, in epochs of the experts.
CACHING_EPOCHS, LAST_EPOCHS = 2, 0.4


def run(folder: Path, out: Path, device: str) -> Iterator[News]:
    plan = Plan.load(folder)
    if plan.method == STUDENT:
        from retrieval.learning.distilling import distil

        yield from distil(plan, folder, out / "encoder", device)
        return

    lessons = Lessons.load(folder)
    for seed in range(plan.seeds):
        if not (out / str(seed) / HEADS_FILE).exists():
            torch.manual_seed(seed)
            pupil = Pupil(lessons, plan, device)
            if plan.method == HEADS:
                steps = train_heads(pupil, lessons, plan.epochs, seed, folder / f"{seed}.kept")
                yield from (News((seed + share) / plan.seeds, loss) for share, loss in steps)
            else:
                yield from _train_experts(pupil, lessons, plan, folder, out, device)
            pupil.save(out / str(seed))


def train_heads(pupil: Pupil, lessons: Lessons, epochs: int, seed: int, checkpoint: Path | None) -> Iterator[Step]:
    batches, steps = Batches(lessons, HEADS_BATCH), heads_steps(len(lessons.images), epochs)
    return descend(pupil, pupil.rates(), batches.drawn(seed), steps, pupil.loss, checkpoint)


def _train_experts(pupil: Pupil, lessons: Lessons, plan: Plan, folder: Path, out: Path, device: str) -> Iterator[News]:
    """The heads learn first, by themselves, since their epochs cost next to nothing."""
    from retrieval.learning.routing import BATCH, Adapting

    adapting = Adapting(plan, Raw.load(folder), lessons.images, folder, device)
    yield from (News(0) for _ in train_heads(pupil, lessons, EPOCHS[HEADS], 0, folder / "heads.kept"))

    parts = CACHING_EPOCHS, plan.epochs, LAST_EPOCHS
    caching, learning, last = (part / sum(parts) for part in parts)
    needed, checkpoint = (np.arange(len(lessons.images)), adapting.texts_drawn(lessons)), folder / "experts.kept"
    yield from (News(caching * share) for share in adapting.cache(*needed))
    yield from (News(caching + learning * share, loss) for share, loss in adapting.train(pupil, lessons, checkpoint))
    adapting.save(out / "encoder")

    taught = np.empty(lessons.images.shape, np.float16)
    for rows in np.array_split(np.arange(len(taught)), 1 + len(taught) // BATCH):
        taught[rows] = adapting.images(rows)
        yield News(caching + learning + last * rows[-1] / len(taught))
    np.save(out / TAUGHT, taught)


if __name__ == "__main__":
    serve_parent(run)
