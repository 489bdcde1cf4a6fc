"""Trains on a folder of lessons, as `retrieval.training.launching` starts it."""

from collections.abc import Iterator
from pathlib import Path

import torch

from retrieval.learning.batches import Batches
from retrieval.learning.heads import HEADS_FILE
from retrieval.learning.lessons import EPOCHS, HEADS, HEADS_BATCH, STUDENT, Lessons, Plan, heads_steps
from retrieval.learning.pupil import Pupil
from retrieval.training.descent import Step, descend
from retrieval.training.examples import Raw
from retrieval.training.launching import News, serve_parent

# What filling the cache costs, in epochs of the experts.
CACHING_EPOCHS = 2.5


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
    from retrieval.learning.routing import Adapting

    adapting = Adapting(plan, Raw.load(folder), folder, device)
    yield from (News(0) for _ in train_heads(pupil, lessons, EPOCHS[HEADS], 0, folder / "heads.kept"))

    caching = CACHING_EPOCHS / (CACHING_EPOCHS + plan.epochs)
    yield from (News(caching * share) for share in adapting.cache())
    yield from (News(caching + (1 - caching) * share, loss) for share, loss in adapting.train(pupil, lessons, 0))
    adapting.save(out / "encoder")


if __name__ == "__main__":
    serve_parent(run)
