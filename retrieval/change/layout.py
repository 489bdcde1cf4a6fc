"""What a sentence says of where in the picture a change lies and how much of it it covers, which no vector holds."""

import re
from math import isqrt

import numpy as np

from retrieval.change.reading import Change

# Each has the words for the low end, and for the high.
DOWN = r"\b(?:top|upper|north)|上[方部角边侧]|[左右]上|顶部", r"\b(?:bottom|lower|south)|下[方部角边侧]|[左右]下|底部"
ACROSS = r"\bleft\b|west\b|左", r"\bright\b|east\b|右"
MANY = re.compile(
    r"\b(?:many|massive|numerous|rows|lots? of|lines|large number|plenty|dense|residential|neatly|blocks?|estate)\b"
    r"|大量|大片|许多|很多|成排|成片|密集|小区"
)
FEW = re.compile(
    r"^(?:(?:an?|one|two|three|another|single)\b(?!.*\b(?:some|several|row|line|\w+s\b.*s)\b)|[一两三][栋座间幢])"
)


def wanted_side(change: Change) -> np.ndarray:
    """Down and across, each -1, 0 or 1."""
    words = f"{change.was} {change.now}".lower()
    return np.array([bool(re.search(high, words)) - bool(re.search(low, words)) for low, high in (DOWN, ACROSS)])


def wanted_extent(change: Change) -> int:
    words = (change.now or change.was).lower()
    return 1 if MANY.search(words) else -1 if FEW.search(words) else 0


def cell_places(cells: int) -> np.ndarray:
    """Down and across, from -1 to 1."""
    side = isqrt(cells)
    steps = np.linspace(-1, 1, side) if side > 1 else np.zeros(1)
    return np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(cells, 2)
