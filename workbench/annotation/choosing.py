"""Asks a query's learner for items that nobody has answered."""

from collections.abc import Collection

import numpy as np

from labeling.sampling import EXPLORE_AFTER, Reason, choose, choose_hard
from workbench.annotation.models import Query
from workbench.annotation.queues import Queue
from workbench.annotation.tallies import current_dry_run

UPCOMING = 24


def fresh_items(queue: Queue, query: Query, taken: Collection[int], count: int) -> tuple[dict[int, Reason], list[int]]:
    """The learner's choice with its reasons, and the items that it would choose after those."""
    available = ~queue.tallied
    available[list(queue.positions(taken).values())] = False

    if query.goal == Query.Goal.TEACH:
        hard = choose_hard(queue.learner, available, count + UPCOMING)
        picks, likely = hard[:count], hard[count:]
    else:
        picks = choose(queue.learner, available, count, dry_run=current_dry_run(query, at_most=EXPLORE_AFTER))
        available[[pick.position for pick in picks]] = False
        likely = choose(queue.learner, available, UPCOMING, dry_run=0)

    items: np.ndarray = queue.published.items
    return {int(items[pick.position]): pick.reason for pick in picks}, [int(items[pick.position]) for pick in likely]
