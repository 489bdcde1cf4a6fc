"""The towers' own inputs, for a training that changes them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from retrieval.encoders import Encoder
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.errors import Refusal
from workbench.jobs.progress import Progress
from workbench.pairs.grids import GONE, pixels_at

GATHERING = _("Gathering the images")
CHIPS_AT_ONCE = 64


def gathered_pixels(
    vector_set: VectorSet, encoder: Encoder, chips: list[int], folder: Path, progress: Progress
) -> np.ndarray:
    pixels = None
    for start in range(0, len(chips), CHIPS_AT_ONCE):
        progress.report(GATHERING, start, len(chips))
        some = chips[start : start + CHIPS_AT_ONCE]
        found = pixels_at(vector_set, encoder, some)
        if len(found) < len(some):
            raise Refusal(GONE)

        if pixels is None:
            pixels = np.memmap(folder / "gathered", np.uint8, "w+", shape=(len(chips), *found[some[0]].shape))
        pixels[start : start + len(some)] = [found[chip] for chip in some]
    return np.asarray(pixels)


def prompts_of(reader: Encoder, phrases: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    numbers: dict[str, int] = {}
    terms = [
        (phrase, numbers.setdefault(prompt, len(numbers)), weight)
        for phrase, text in enumerate(phrases)
        if text
        for prompt, weight in reader.terms_of(text)
    ]
    return np.array([reader.token_ids(prompt) for prompt in numbers]), np.array(terms, dtype=np.float64)
