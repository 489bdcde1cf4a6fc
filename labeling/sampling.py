"""Chooses the next page.

The goal "find": while matches keep coming, the likeliest items are the best page, and hard samples and variety only
add wasted views. After a dry run the learner may be stuck on one wrong kind, and the page spreads out.

The goal "teach": the items nearest the boundary teach most (Lewis and Gale 1994), if they are unlike each other.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from labeling.learner import Learner
from labeling.teaching import BOUNDARY, hardness

EXPLORE_AFTER = 24  # answers in a row without a match
HARD_SHARE = 0.25
NOVELTY_WEIGHT = 0.5
REPULSION, HARD_REPULSION = 0.15, 0.1
VARIETY_CANDIDATES = 300


class Reason(StrEnum):
    SECOND_OPINION = "second_opinion"  # it waits for another person's vote
    SEARCH = "search"  # it scores best in the search, and there are no answers yet
    LIKELY = "likely"  # the learner ranks it highest
    VARIETY = "variety"  # likely, and unlike the rest of its page
    HARD = "hard"  # the learner cannot tell, or it is plausible and unlike all that has been answered
    AUDIT = "audit"  # it was drawn at random, to measure the labels
    RECHECK = "recheck"  # it had a label before the query's meaning changed
    RIVAL = "rival"  # another query of the class set chose it
    IMPORTED = "imported"  # it was never lent: a file brought its vote


@dataclass(frozen=True)
class Pick:
    position: int
    reason: Reason


def choose(learner: Learner, available: np.ndarray, count: int, *, dry_run: int) -> list[Pick]:
    """Up to `count` of the positions that the mask `available` allows."""
    beliefs = learner.beliefs()
    ranked = _best(beliefs, np.flatnonzero(available), max(count, VARIETY_CANDIDATES))
    if dry_run < EXPLORE_AFTER or len(ranked) <= count:
        reason = Reason.LIKELY if len(learner.teachers) else Reason.SEARCH
        return [Pick(int(position), reason) for position in ranked[:count]]

    hard_count = int(count * HARD_SHARE)
    varied = _spread(learner, ranked, beliefs[ranked], count - hard_count)

    interest = beliefs + NOVELTY_WEIGHT * learner.novelty()
    others = _best(interest, np.setdiff1d(np.flatnonzero(available), varied), VARIETY_CANDIDATES)
    hard = _spread(learner, others, interest[others], hard_count)
    return [Pick(position, Reason.VARIETY) for position in varied] + [Pick(position, Reason.HARD) for position in hard]


def choose_hard(learner: Learner, available: np.ndarray, count: int) -> list[Pick]:
    """Up to `count` of the positions that the mask `available` allows, for the goal "teach"."""
    interest = hardness(learner)
    if not (learner.posterior()[available] > BOUNDARY).any():
        # No match is in sight. The text, or a wrong yes, may have misled, so look where no answer has been.
        interest += NOVELTY_WEIGHT * learner.novelty()

    candidates = _best(interest, np.flatnonzero(available), max(count, VARIETY_CANDIDATES))
    hard = _spread(learner, candidates, interest[candidates], count, HARD_REPULSION)
    return [Pick(position, Reason.HARD) for position in hard]


def _best(values: np.ndarray, positions: np.ndarray, count: int) -> np.ndarray:
    if len(positions) > count:
        positions = positions[np.argpartition(-values[positions], count)[:count]]
    return positions[np.argsort(-values[positions], kind="stable")]


def _spread(
    learner: Learner, positions: np.ndarray, values: np.ndarray, count: int, repulsion: float = REPULSION
) -> list[int]:
    """Takes the best one at a time, each pick marking down those that are like it."""
    likeness = learner.kernel(positions, positions)
    values = values.copy()

    chosen = []
    for _ in range(min(count, len(positions))):
        best = values.argmax()
        chosen.append(int(positions[best]))
        values -= repulsion * likeness[best]
        values[best] = -np.inf
    return chosen
