"""What a ruling would teach, so that an expert's hour goes to the right disputes.

    worth = surprise * reach / (reach + median reach) + ANNOTATOR_WEIGHT * sum over its voters of 1 / (1 + ruled votes)

The surprise is the expected square of the change in what the learner is told. A ruling also checks each vote on the
item, and says most about someone of whose votes few have been checked.
"""

from collections.abc import Iterable

import numpy as np

ANNOTATOR_WEIGHT = 0.25
VOTE_ODDS = 5  # of one vote being right
LEAST_BELIEF = 0.05


def for_the_learner(*, labels: np.ndarray, leads: np.ndarray, beliefs: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """From 0 to 1. `labels` is NaN where there is none, and `leads` has the yes votes less the no votes."""
    belief = np.clip(beliefs, LEAST_BELIEF, 1 - LEAST_BELIEF)
    odds = belief / (1 - belief) * VOTE_ODDS ** np.clip(leads, -9.0, 9.0)
    chance, told = odds / (1 + odds), np.nan_to_num(labels, nan=0.5)

    surprise = chance * (1 - told) ** 2 + (1 - chance) * told**2
    return surprise * reach / np.maximum(reach + np.median(reach), 1e-9)


def about_annotators(ruled_votes: Iterable[int]) -> float:
    """Takes, for each of an item's voters, how many of their votes have met a ruling."""
    return ANNOTATOR_WEIGHT * sum(1 / (1 + count) for count in ruled_votes)
