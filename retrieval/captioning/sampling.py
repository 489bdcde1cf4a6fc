"""Chooses the items that a teacher sees, so that about half of its answers are changes."""

import numpy as np

JITTER = 0.3  # of a pair's score, so that small changes get their turn too


def next_of_sample(
    ids: np.ndarray, scores: np.ndarray | None, count: int, *, changed: int, unchanged: int
) -> list[int]:
    """`ids` are those that it has not seen. `scores` say how much differs in each pair, and are never shown to it.

    Change is rare, so some come from those that differ most: as many as its answers so far are short of half.
    """
    luck = (ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)) / 2**64
    if scores is None:
        return ids[np.argsort(luck)[:count]].tolist()

    likely = int(np.clip((count + unchanged - changed) // 2, 0, count))
    order = np.argsort(-scores * (1 - JITTER * luck), kind="stable")
    first, rest = order[:likely], order[likely:]
    if changed > unchanged + count:  # Change is not rare here.
        rest = rest[-max(count, len(rest) // 2) :]
    return ids[np.r_[first, rest[np.argsort(luck[rest] * 997 % 1)][: count - likely]]].tolist()
