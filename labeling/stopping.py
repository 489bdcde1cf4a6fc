"""When further looking is unlikely to pay."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import takewhile

import numpy as np

LONG_DRY_RUN = 96
ROUGH_STEEPNESS = 20  # of an item's chance of being a match, against its margin
NEARLY_ALL = 0.95  # of the matches: by the rough figure, it is then time for an audit
ENOUGH = 0.9  # recall, or precision
COSTLY = 25  # views for each further match
BREAK_SECONDS, FEWEST_TIMED = 120, 12


class Step(StrEnum):
    """What to do next with a query."""

    GO_ON = "go_on"
    REWORD = "reword"  # many were seen, and none matched
    AUDIT = "audit"
    FINISH_AUDIT = "finish_audit"
    AUDIT_AGAIN = "audit_again"  # labels or imagery have changed since the last
    MEND_LABELS = "mend_labels"
    STOP = "stop"
    STOP_IF_COSTLY = "stop_if_costly"  # many may be left, and they are scattered
    STOP_OR_AUDIT_MORE = "stop_or_audit_more"  # few seem to be left, and the sample cannot vouch for it


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def dry_run(answers_newest_first: Iterable[float]) -> int:
    """How many items in a row nobody took for a match."""
    return sum(1 for _ in takewhile(lambda answer: answer == 0, answers_newest_first))


def suggests_stopping(dry_run: int) -> bool:
    """A hint, and no claim about recall: ranked votes are a biased sample."""
    return dry_run >= LONG_DRY_RUN


def roughly_left(margins: np.ndarray, *, known: float, each_stands_for: int = 1) -> Estimate:
    """The matches among items with these margins, by the learner's own word. It cannot count what it has overlooked.

    The range is no interval: it only says how far off such figures tend to be.
    """
    value = each_stands_for * float(np.sum(1 + np.tanh(ROUGH_STEEPNESS * margins / 2))) / 2
    return Estimate(round(value), value // 4, round(2 * value + known / 2 + 30))


def step_before_audit(*, dry_run: int, known: float, left: float | None) -> Step:
    if not known and suggests_stopping(dry_run):
        return Step.REWORD

    seems_done = left is not None and known >= NEARLY_ALL * (known + left)
    return Step.AUDIT if seems_done or suggests_stopping(dry_run) else Step.GO_ON


def step_after_audit(
    *, precision: Estimate | None, recall: Estimate | None, left: Estimate, views: int | None, is_outdated: bool
) -> Step:
    """`views` is what finding most of the matches left would take, as `estimates.views_to_find` gives it."""
    is_short = recall is not None and recall.value < ENOUGH
    is_sure = not left.high or (recall is not None and recall.low >= ENOUGH)
    if not is_sure and views and views <= COSTLY * left.value:
        return Step.GO_ON
    if is_outdated or (is_short and views == 0):
        return Step.AUDIT_AGAIN
    if precision and precision.value < ENOUGH and precision.high < NEARLY_ALL:
        return Step.MEND_LABELS
    if is_short:
        return Step.MEND_LABELS if views is None else Step.STOP_IF_COSTLY
    return Step.STOP if is_sure else Step.STOP_OR_AUDIT_MORE


def seconds_for_a_view(times_by_person: Iterable[Iterable[float]]) -> float | None:
    """From the times of each person's votes. A long gap is a break, and neither it nor the vote after it counts."""
    gaps = np.concatenate([[], *(np.diff(sorted(times)) for times in times_by_person)])
    worked = gaps[gaps < BREAK_SECONDS]
    return float(worked.mean()) if len(worked) >= FEWEST_TIMED else None
