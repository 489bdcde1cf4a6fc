"""Seeks a change with the encoder alone: by what was there, what is there, and whether anything changed.

docs/change.md has the measurements behind the constants.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from retrieval.change.grids import change_from, distances
from retrieval.change.layout import cell_places, wanted_extent, wanted_side
from retrieval.change.reading import Change
from retrieval.change.vectors import probe_of
from retrieval.scoring import spread_of
from retrieval.vectors import normalise

Encode = Callable[[str], np.ndarray]

OPEN_GROUND = "bare land"  # stands for the side that a sentence leaves out
WAS_SHARE, DIFFERENCE_SHARE, OPEN_GROUND_WEIGHT = 0.5, 0.2, 2
# These are in standard deviations of the score.
CHANGE_WEIGHT, DIRECTION_WEIGHT, SIDE_WEIGHT, EXTENT_WEIGHT = 1.5, 0.6, 2.5, 0.7
OPPOSITE_WEIGHT, TRAINED_DIRECTION_WEIGHT = 6, 1.5
SOFT_PEAK, CLEAR_DIRECTION = 0.04, 0.03  # in cosines


def untrained_probe(change: Change, encode: Encode, sample: np.ndarray) -> np.ndarray:
    """`sample` has pairs' vectors from all over the archive."""
    nothing = np.zeros(sample.shape[1] // 2, np.float32)
    if not (change.was or change.now):
        return normalise(probe_of(nothing, nothing, -1 if change.is_still else 1))

    was, now = (encode(words) if words else nothing for words in (change.was, change.now))
    towards = DIFFERENCE_SHARE * _direction(change, encode)
    look = probe_of((WAS_SHARE if change.now else 1) * was - towards, now + towards, 0)
    return normalise(look / spread_of(look, sample) + probe_of(nothing, nothing, CHANGE_WEIGHT))


def by_cells(
    change: Change, encode: Encode, before: np.ndarray, after: np.ndarray, leads: np.ndarray | None = None
) -> np.ndarray:
    """What grids add to a pair's standing: whether its cells changed the right way, where, and how many did.

    `leads` is how far a trained model puts each pair above its reversal, and has half the say on the way.
    """
    if not (change.was or change.now):
        return np.zeros(len(before))

    apart = distances(before, after)
    weights, extents = softmax(apart / SOFT_PEAK, axis=-1), apart.mean(axis=-1)
    moves = np.where(apart > 0, after @ (way := _direction(change, encode)) - before @ way, 0)
    own = np.sum(weights * moves, axis=-1) / CLEAR_DIRECTION
    direction = np.tanh(own if leads is None else (own + leads) / 2)
    side = weights @ cell_places(apart.shape[-1]) @ wanted_side(change)
    extent = wanted_extent(change) * (extents - extents.mean()) / max(extents.std(), 1e-3)

    # A change the other way is further from what is sought than no change is.
    if_changed = SIDE_WEIGHT * side + EXTENT_WEIGHT * extent + OPPOSITE_WEIGHT * np.minimum(direction, 0)
    return (DIRECTION_WEIGHT if leads is None else TRAINED_DIRECTION_WEIGHT) * direction + change_from(
        apart
    ) * if_changed


def _direction(change: Change, encode: Encode) -> np.ndarray:
    """From what was there to what is there."""
    if change.was and change.now:
        return encode(change.now) - encode(change.was)

    thing, ground = encode(change.now or change.was), encode(OPEN_GROUND)
    # Less what it shares with the thing, which may itself be bare land.
    coming = thing - OPEN_GROUND_WEIGHT * (ground - max(0, ground @ thing) * thing)
    return coming if change.now else -coming
