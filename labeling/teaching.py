"""What a learner says of the items that nobody has answered, for the goal "teach". docs/teach.md has the method."""

from collections.abc import Collection

import numpy as np

from labeling.learner import Learner

BOUNDARY = 0.5  # the posterior above which an item is a match
LATEST_ANSWERS = 24
SETTLED_BELOW = 0.05
GOLDEN_RATIO = (5**0.5 - 1) / 2


def margins(learner: Learner) -> np.ndarray:
    """Above zero for a match, and the further from zero the surer."""
    return learner.robust_posterior() - BOUNDARY


def hardness(learner: Learner) -> np.ndarray:
    """Highest at the boundary. Every answer counts in full here: it costs a page less, and teaches as well."""
    return -np.abs(learner.posterior() - BOUNDARY)


def can_label(answers: Collection[float]) -> bool:
    """It takes a match and a rejection."""
    return min(answers, default=BOUNDARY) < BOUNDARY < max(answers, default=BOUNDARY)


def has_settled(*, changed: int, matches: int) -> bool:
    """`changed` is how many items the latest answers moved across the boundary. A hint, and no claim about errors."""
    return changed < SETTLED_BELOW * matches


def deal(ids: np.ndarray, parts: int) -> np.ndarray:
    """The part of each id. Every part is a fair sample, even where ids run by folder or repeat by column."""
    return (ids * GOLDEN_RATIO % 1 * parts).astype(np.int64)
