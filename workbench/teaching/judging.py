"""Puts all that a query's filters keep before its learner, a pool's worth at a time."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.conf import settings

from labeling.learner import Learner, Pool
from labeling.teaching import deal
from workbench.annotation.candidates import finder_of
from workbench.annotation.models import Query
from workbench.annotation.pools import pool_of
from workbench.annotation.queues import queue_of
from workbench.catalog.models import OFFERED
from workbench.catalog.vector_sets import rows_of


@dataclass(frozen=True)
class Part:
    items: np.ndarray  # ids, in rising order
    is_own: np.ndarray  # a mask. The others belong to another part, and are here to teach
    learner: Learner


class Judge:
    """Holds the answers of one moment. Its learners are its own, so that no claim waits for their sums."""

    def __init__(self, query_id: int) -> None:
        self.query = Query.objects.select_related("project__vector_set", "key").get(id=query_id)
        queue = queue_of(self.query)
        with queue.lock:
            queue.catch_up(self.query)
            self.answers = queue.telling_answers()

        self._whole = queue.published if queue.has_every_item(self.query) else None
        self._finder = finder_of(self.query, self.query.project.vector_set)

    def count_parts(self) -> int:
        return 1 if self._whole else max(1, math.ceil(len(self._kept) / settings.POOL_SIZE))

    def part(self, number: int, parts: int) -> Part:
        """Each is a fair sample of the archive, blended with the answered items as a pool of its own."""
        if self._whole and parts == 1:
            return self._taught(self._whole.items, np.ones(len(self._whole.items), dtype=bool), self._whole.pool)

        items, rows = self._kept.T
        is_own = deal(items, parts) == number
        is_in = is_own | np.isin(items, list(self.answers))
        return self._taught(items[is_in], is_own[is_in], pool_of(self._finder, items[is_in], rows[is_in]))

    def _taught(self, items: np.ndarray, is_own: np.ndarray, pool: Pool) -> Part:
        learner, answered = Learner(pool), np.flatnonzero(np.isin(items, list(self.answers)))
        learner.learn({int(position): self.answers[items[position]] for position in answered})
        return Part(items, is_own, learner)

    @cached_property
    def _kept(self) -> np.ndarray:
        """Rows of (item, its vector's row), by item."""
        offered = rows_of(self._finder.vector_set, self.query.project.items.filter(**OFFERED))
        return np.array(sorted(self._finder.offered(offered).items()), dtype=np.int64).reshape(-1, 2)
