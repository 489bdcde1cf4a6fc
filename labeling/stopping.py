"""When further looking is unlikely to pay."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

LONG_DRY_RUN = 96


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
