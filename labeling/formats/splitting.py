"""Goes through a snapshot one split at a time."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from labeling.formats.samples import Sample, Snapshot

SPLITS = TRAIN, VALIDATION, TEST = ("train", "validation", "test")


def by_split(snapshot: Snapshot) -> Iterator[tuple[str, Snapshot]]:
    """Those that have samples: a loader would stumble over an empty file. With no splits, all is for training."""
    if not snapshot.has_splits:
        yield TRAIN, snapshot
        return

    for split in SPLITS:
        if any(_samples_in(snapshot, split)):
            yield split, replace(snapshot, samples=partial(_samples_in, snapshot, split))


def _samples_in(snapshot: Snapshot, split: str) -> Iterator[Sample]:
    return (sample for sample in snapshot.samples() if sample.split == split)
