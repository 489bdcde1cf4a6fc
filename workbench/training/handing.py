"""Writes the training split, and nothing else, where the training's process reads it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from retrieval.change.reading import Change, read_change
from retrieval.change.seeking import phrases_of, with_words
from retrieval.encoders import Encoder
from retrieval.training.examples import Examples, Raw
from retrieval.wording import _
from workbench.catalog.models import GridSet, VectorSet
from workbench.errors import Refusal
from workbench.jobs.progress import Progress
from workbench.pairs.grids import backbone_of, pixels_at
from workbench.search.indexes import pair_index_of
from workbench.training.material import Example
from workbench.training.phrases import kept_vector

READING, GATHERING = _("Reading the captions"), _("Gathering the images")
CHIPS_AT_ONCE = 64


def hand_over(
    vector_set: VectorSet,
    examples: Sequence[Example],
    grid_set: GridSet,
    reader: Encoder,
    folder: Path,
    progress: Progress,
    *,
    with_raw: bool,
) -> None:
    numbers = {"": 0}
    links = [
        (pair, *(numbers.setdefault(phrase, len(numbers)) for phrase in phrases_of(change)))
        for pair, example in enumerate(examples)
        for change in _changes_of(example)
    ]
    phrases = list(numbers)
    vectors: list[np.ndarray] = []
    for phrase in phrases[1:]:
        progress.report(READING, len(vectors), len(phrases) - 1)
        vectors.append(with_words(kept_vector(reader, phrase), phrase))

    index, rows = pair_index_of(vector_set), np.array([example.row for example in examples])
    chips, sides = np.unique(index.sides(rows), return_inverse=True)
    Examples(
        grids=grid_set.file.rows(grid_set.count)[chips].reshape(len(chips), -1, grid_set.dimensions),
        vectors=vector_set.file.rows(vector_set.count)[chips],
        sides=sides.reshape(-1, 2),
        changes=index.changes(rows),
        phrases=np.array([np.zeros_like(vectors[0]), *vectors]),
        links=np.array(links),
    ).save(folder)

    if with_raw:
        Raw(_pixels(grid_set, chips.tolist(), folder, progress), *_prompts(reader, phrases)).save(folder)


def _changes_of(example: Example) -> list[Change]:
    """An unchanged pair's captions give way to the one sentence that all such pairs share."""
    said = [Change(is_still=True)] if example.is_still else map(read_change, example.captions)
    return list(dict.fromkeys((*said, *map(read_change, example.matches))))


def _pixels(grid_set: GridSet, chips: list[int], folder: Path, progress: Progress) -> np.ndarray:
    encoder, pixels = backbone_of(grid_set), None
    for start in range(0, len(chips), CHIPS_AT_ONCE):
        progress.report(GATHERING, start, len(chips))
        some = chips[start : start + CHIPS_AT_ONCE]
        found = pixels_at(grid_set.vector_set, encoder, some)
        if len(found) < len(some):
            raise Refusal(_("Some of the images are gone or have changed. Look for new files, and train again."))

        if pixels is None:
            pixels = np.memmap(folder / "gathered", np.uint8, "w+", shape=(len(chips), *found[some[0]].shape))
        pixels[start : start + len(some)] = [found[chip] for chip in some]
    return np.asarray(pixels)


def _prompts(reader: Encoder, phrases: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    numbers: dict[str, int] = {}
    terms = [
        (phrase, numbers.setdefault(prompt, len(numbers)), weight)
        for phrase, text in enumerate(phrases[1:], start=1)
        for prompt, weight in reader.terms_of(text)
    ]
    return np.array([reader.token_ids(prompt) for prompt in numbers]), np.array(terms, dtype=np.float64)
