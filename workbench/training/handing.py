"""For pairs: writes the training split, and nothing else, where the training's process reads it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from retrieval.change.reading import Change, read_change
from retrieval.change.seeking import phrases_of, with_words
from retrieval.encoders import Encoder
from retrieval.training.examples import Examples, Raw
from workbench.catalog.models import GridSet, VectorSet
from workbench.jobs.progress import Progress
from workbench.pairs.grids import backbone_of
from workbench.search.indexes import pair_index_of
from workbench.training.material import Example
from workbench.training.phrases import kept_vectors
from workbench.training.raw import gathered_pixels, prompts_of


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
    vectors = list(map(with_words, kept_vectors(reader, phrases[1:], progress), phrases[1:], strict=True))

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
        pixels = gathered_pixels(vector_set, backbone_of(grid_set), chips.tolist(), folder, progress)
        Raw(pixels, *prompts_of(reader, phrases)).save(folder)


def _changes_of(example: Example) -> list[Change]:
    """An unchanged pair's captions give way to the one sentence that all such pairs share."""
    said = [Change(is_still=True)] if example.is_still else map(read_change, example.captions)
    return list(dict.fromkeys((*said, *map(read_change, example.matches))))
