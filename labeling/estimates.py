"""What an audit's answers say of all the labels: precision, recall and the matches left, with 95% intervals.

A count of wrong labels is estimated by weighting each answer by one over its chance of being drawn (Horvitz and
Thompson). For its interval, the wrong labels among a stratum's unseen items are beta-binomial, and their sum is taken
as the beta with the same mean and variance. As in Clopper and Pearson's interval, each bound supposes a little more
than was seen, so a stratum with no wrong label in its sample still widens it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from labeling.stopping import Estimate
from labeling.strata import Group

TAIL = 0.025
# The wrong labels that an upper bound supposes: shared among all strata, and among those in which some were seen.
SUPPOSED_FALSE_MATCHES, SUPPOSED_MISSES, SUPPOSED_WHERE_SEEN = 1.0, 0.3, 0.5
MOST = 0.9  # of the matches left: the last few may take any number of views
TINY = 1e-9


@dataclass(frozen=True)
class Sample:
    """One stratum's answers. With none, its labels are taken as right."""

    group: Group
    size: int
    right: int = 0
    wrong: int = 0
    unknown: int = 0  # looked at, and not settled: it counts as right for one bound and as wrong for the other

    @property
    def answers(self) -> int:
        return self.right + self.wrong + self.unknown

    @property
    def wrong_in_all(self) -> float:
        """Open answers count half. They are mostly those that go against a label, and must not be left out."""
        return self.size * (self.wrong + self.unknown / 2) / max(self.answers, 1)


@dataclass(frozen=True)
class Figures:
    precision: Estimate | None  # None if no labelled match was checked
    recall: Estimate | None  # None if no match is known
    matches_left: Estimate


def figures(samples: Sequence[Sample], *, found_since: int = 0) -> Figures:
    """Precision is that of the labels at the draw. The other two allow for the matches found since."""
    matches = [sample for sample in samples if sample.group.is_match]
    labelled = sum(sample.size for sample in matches)
    false = wrong_labels(matches, SUPPOSED_FALSE_MATCHES)
    true = (labelled - false.value, labelled - false.high, labelled - false.low)

    missed = wrong_labels([sample for sample in samples if not sample.group.is_match], SUPPOSED_MISSES)
    left = Estimate(*(max(count - found_since, 0) for count in (missed.value, missed.low, missed.high)))
    found = Estimate(*(count + found_since for count in true))

    is_checked = any(sample.answers for sample in matches)
    precision = Estimate(*(count / labelled for count in true)) if is_checked else None
    return Figures(precision, share(found, left), left)


def wrong_labels(samples: Sequence[Sample], supposed: float) -> Estimate:
    rows = [(one.size, one.answers, one.wrong, one.wrong + one.unknown) for one in samples if one.answers]
    size, seen, least, most = np.array(rows, dtype=float).reshape(-1, 4).T
    unseen = size - seen

    more = supposed * _shares(seen * unseen / size) + SUPPOSED_WHERE_SEEN * _shares(most * unseen / seen)
    low = least.sum() + quantile(unseen, least, seen - least + 1, TAIL)
    high = most.sum() + quantile(unseen, most + more, seen - most, 1 - TAIL)

    value = sum(sample.wrong_in_all for sample in samples)
    return Estimate(value, min(math.floor(low), value), max(round(high), value))


def share(part: Estimate, rest: Estimate) -> Estimate | None:
    """part / (part + rest), for two independent counts. Their errors are joined on the scale of logarithms."""
    if not part.value + rest.value:
        return None

    value = part.value / (part.value + rest.value)
    low, high = 1 / (1 + _highest_ratio(rest, part)), 1 - 1 / (1 + _highest_ratio(part, rest))
    return Estimate(value, min(round(low, 6), value), max(round(high, 6), value))


def views_to_find(samples: Sequence[Sample], *, found_since: int = 0, seen_since: int = 0) -> int | None:
    """How much further down the ranking of the draw most of the rest's matches lie.

    None if it is thought to hold no more, and zero if people have looked that far and not found them.
    """
    rest = [sample for sample in samples if sample.group == Group.REST]
    views = np.cumsum([0, *(sample.size for sample in rest)])
    matches = np.cumsum([0, *(sample.wrong_in_all for sample in rest)])

    left = matches[-1] - found_since
    if left < 1:
        return None

    further = np.interp(found_since + MOST * left, matches, views) - seen_since
    return math.ceil(max(further, MOST * left)) if further > 0 else 0


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / max(weights.sum(), TINY)


def quantile(unseen: np.ndarray, wrong: np.ndarray, right: np.ndarray, level: float) -> float:
    """Of the wrong labels among the unseen items of all strata: a sum of beta-binomials."""
    total, count = unseen.sum(), wrong + right
    rate = wrong / count
    mean, variance = unseen @ rate, unseen @ (rate * (1 - rate) * (count + unseen) / (count + 1))
    if variance < TINY:
        return float(mean)

    weight = max(mean * (total - mean) / variance - 1, 1e-3)
    return float(total * betaincinv(weight * mean / total, weight * (1 - mean / total), level))


def _highest_ratio(above: Estimate, below: Estimate) -> float:
    """A bound that is a whole count reaches half a count further, or small archives would often fall just outside."""
    high = above.high + 0.5 * (above.high > above.value)
    low = max(below.low - 0.5 * (below.low < below.value), 0)

    up, down = math.log((high + 1) / (above.value + 1)), math.log((below.value + TINY) / (low + TINY))
    return (high + TINY) / (below.value + TINY) * math.exp(math.hypot(up, down) - up)
