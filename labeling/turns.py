"""Shares a page among the classes of a set, by stride scheduling.

Each class is due at some time. The one due soonest gets the next few places, and is then due a stride later. Strides
are equal while matches keep coming, so a rare class is offered as often as a common one. They lengthen with a class's
dry run, so one that has run out wastes few views, and is never dropped.
"""

from collections import Counter
from collections.abc import Mapping

# A learner needs this many places for one to go to a hard sample. It also bounds the learners that a page waits for.
SMALLEST_SHARE = 4
PATIENCE = 24  # decisions in a row, whichever class chose them, of which none was this class
LONGEST_STRIDE = 16


def share_out(
    places: int, due: Mapping[int, float], dry_runs: Mapping[int, int]
) -> tuple[Counter[int], dict[int, float]]:
    """By class: its places, and when it is due after them, counted from the soonest."""
    shares, later = Counter[int](), dict(due)
    for turns_left in range(max(1, places // SMALLEST_SHARE), 0, -1):
        chosen = min(later, key=later.__getitem__)
        shares[chosen] += (places - shares.total()) // turns_left
        later[chosen] += min(max(1, dry_runs[chosen] / PATIENCE), LONGEST_STRIDE)

    soonest = min(later.values())
    return shares, {one: time - soonest for one, time in later.items()}
