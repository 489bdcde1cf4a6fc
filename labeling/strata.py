"""Cuts an archive into strata, and draws an audit's sample from them.

Most of the sample is spread evenly, since an audit must be able to find what the learner has overlooked. The rest
goes to the items next to the learner's boundary. docs/audits.md has the reasons for the constants.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

SHARE_FOR_PRECISION = 0.06  # of the sample, on top of what a simple random one would give the labelled matches
EVEN_SHARE = 0.85
HEAD_SHARE = 0.02  # of the rest: how far down its ranking stray matches are looked for most
REJECTED_DENSITY = 2  # against the rest's mean
DRAWS_IN_A_STRATUM = 12
FEWEST_DRAWS = 2


class Group(StrEnum):
    """What the labels said of an item at the draw."""

    ACCEPTED = "accepted"  # a match, by people
    PROPOSED = "proposed"  # a match, by the model
    REJECTED = "rejected"  # no match, by people
    REST = "rest"  # no match by the model, or no label

    @property
    def is_match(self) -> bool:
        return self in (Group.ACCEPTED, Group.PROPOSED)

    @property
    def is_by_people(self) -> bool:
        return self in (Group.ACCEPTED, Group.REJECTED)


@dataclass(frozen=True)
class Stratum:
    group: Group
    items: np.ndarray
    draws: int


def stratify(
    groups: Mapping[Group, np.ndarray], *, size: int, likely_left: float, checks_people: bool = True
) -> list[Stratum]:
    """Each group's items come in order of doubt: the one whose label is likeliest to be wrong is first.

    `likely_left` is a guess at the matches in the rest. A bad one widens the intervals, and biases nothing.
    """
    density = _densities({group: len(items) for group, items in groups.items()}, likely_left)
    sampled = [group for group in Group if len(groups[group]) and (checks_people or not group.is_by_people)]
    draws = _allocate({group: density[group] for group in sampled}, size)

    strata = [Stratum(group, groups[group], draws.get(group, 0)) for group in Group if group.is_by_people]
    for group in sampled:
        if not group.is_by_people:
            strata += _cut(group, groups[group], density[group], draws[group])
    return [stratum for stratum in strata if len(stratum.items)]


def draw(strata: list[Stratum], dice: np.random.Generator) -> list[tuple[int, int]]:
    """Pairs of a stratum's number and an item, mixed so that any first part of them is a stratified sample too."""
    turns = [
        ((turn + dice.random()) / stratum.draws, number, int(item))
        for number, stratum in enumerate(strata)
        for turn, item in enumerate(dice.choice(stratum.items, stratum.draws, replace=False))
    ]
    return [(number, item) for _, number, item in sorted(turns)]


def _densities(sizes: Mapping[Group, int], likely_left: float) -> dict[Group, np.ndarray]:
    """Each item's chance of being drawn, against that of the others which are labelled as it is."""
    rest, proposed = sizes[Group.REST], sizes[Group.PROPOSED]
    head = (1 + np.arange(rest) / (likely_left + HEAD_SHARE * rest + 1)) ** -2
    near_boundary = ((proposed + 10 * np.arange(proposed)) / (11 * max(proposed, 1))) ** -0.5
    return {
        Group.ACCEPTED: np.ones(sizes[Group.ACCEPTED]),
        Group.PROPOSED: near_boundary,
        Group.REJECTED: np.full(sizes[Group.REJECTED], REJECTED_DENSITY),
        Group.REST: EVEN_SHARE + (1 - EVEN_SHARE) * rest * head / max(head.sum(), 1),
    }


def _allocate(density: Mapping[Group, np.ndarray], size: int) -> dict[Group, int]:
    if not density:
        return {}

    sizes = np.array([len(one) for one in density.values()])
    weights = np.array([one.sum() for one in density.values()], dtype=float)
    is_match = np.array([group.is_match for group in density])
    if is_match.any() and not is_match.all():
        share = min(SHARE_FOR_PRECISION + sizes[is_match].sum() / sizes.sum(), 0.95)
        weights *= np.where(is_match, share / weights[is_match].sum(), (1 - share) / weights[~is_match].sum())

    # One at a time to the group that is furthest below its share (Sainte-Laguë), until that group is all drawn.
    draws = np.minimum(sizes, FEWEST_DRAWS)
    for _ in range(min(size, sizes.sum()) - draws.sum()):
        draws[np.where(draws < sizes, weights / (draws + 0.5), 0).argmax()] += 1
    return dict(zip(density, draws.tolist(), strict=True))


def _cut(group: Group, items: np.ndarray, density: np.ndarray, draws: int) -> list[Stratum]:
    """Into runs that have the same number of draws. The density falls along the items, so the runs grow."""
    count = max(1, draws // DRAWS_IN_A_STRATUM)
    reached = np.cumsum(density)

    strata, start = [], 0
    for left in range(count, 0, -1):
        own, before = draws // left, reached[start] - density[start]
        end = int(np.searchsorted(reached, before + (reached[-1] - before) * own / draws)) + 1
        end = min(max(end, start + own), len(items) - (draws - own)) if left > 1 else len(items)
        strata.append(Stratum(group, items[start:end], own))
        start, draws = end, draws - own
    return strata
