"""A residual head for each side, on the encoder's vectors. The text's also reads its hashed words.

The formulas take NumPy's arrays and torch's alike, so training and search run the same code.
"""

import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from retrieval.vectors import normalise

HEADS_FILE = "heads.safetensors"
SLOTS, MOST_WORDS = 4096, 64  # the first slot is no word
HUB_WEIGHT, HUB_SHARPNESS, CARRIER = 0.5, 20, 0.25
WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W\u3040-\u30ff\u4e00-\u9fff]+")


class Heads:
    """The last two dimensions of its vectors carry each side's discount, so that a score is still one product."""

    def __init__(self, folder: Path) -> None:
        self._weights = load_file(folder / HEADS_FILE)

    def images(self, vectors: np.ndarray) -> np.ndarray:
        images = normalise(image_head(self._weights, np.asarray(vectors, dtype=np.float32)))
        return np.column_stack([images, self._discounts(images, "text_bank"), np.full(len(images), CARRIER, "f4")])

    def texts(self, vectors: np.ndarray, texts: Sequence[str]) -> np.ndarray:
        slots = slots_of(texts)
        words = np.array([self._weights["words"][own[own > 0]].sum(axis=0) for own in slots])
        read = normalise(text_head(self._weights, vectors, words, np.count_nonzero(slots, axis=1)))
        return np.column_stack([read, np.full(len(read), CARRIER, "f4"), self._discounts(read, "image_bank")])

    def _discounts(self, vectors: np.ndarray, bank: str) -> np.ndarray:
        """For being near to much of the other side, as hubs are."""
        if bank not in self._weights:
            return np.zeros(len(vectors), np.float32)

        nearness = np.log(np.exp(HUB_SHARPNESS * vectors @ self._weights[bank].T).mean(axis=1)) / HUB_SHARPNESS
        return -HUB_WEIGHT * nearness / CARRIER


def image_head(weights: Mapping[str, Any], vectors: Any, drop: Callable[[Any], Any] = lambda kept: kept) -> Any:
    return _residual(weights, "image", (vectors - weights["image_centre"]) * weights["image_scale"], drop)


def text_head(
    weights: Mapping[str, Any], vectors: Any, words: Any, counts: Any, drop: Callable[[Any], Any] = lambda kept: kept
) -> Any:
    """`words` is the sum of each text's rows of the table of words, and `counts` how many those are."""
    centred = (vectors - weights["text_centre"]) * weights["text_scale"]
    return _residual(weights, "text", centred + words / (counts[:, None] + 1) ** 0.5, drop)


def slots_of(texts: Sequence[str]) -> np.ndarray:
    """A row for each text: its words and pairs of words, hashed. A Chinese character counts as a word."""
    slots = np.zeros((len(texts), MOST_WORDS), np.int64)
    for row, text in zip(slots, texts, strict=True):
        words = WORD.findall(text.casefold())
        found = [*words, *map(" ".join, pairwise(words))][:MOST_WORDS]
        row[: len(found)] = [1 + zlib.crc32(one.encode()) % (SLOTS - 1) for one in found]
    return slots


def _residual(weights: Mapping[str, Any], side: str, values: Any, drop: Callable[[Any], Any]) -> Any:
    values = drop(values)
    hidden = (values @ weights[f"{side}_in"] + weights[f"{side}_bias"]).clip(min=0)
    return (values + drop(hidden) @ weights[f"{side}_out"])[:, :-2]
