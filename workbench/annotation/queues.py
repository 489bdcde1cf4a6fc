"""Keeps a learner for each query in use, level with its votes and on a fresh pool."""

import logging
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from uuid import UUID

import numpy as np
from django.db import connection

from labeling.learner import Learner
from labeling.sampling import Reason
from labeling.teaching import hardness
from workbench.annotation.candidates import LEADS, places
from workbench.annotation.models import Query
from workbench.annotation.pools import PublishedPool, read_pool, sought_stamp
from workbench.annotation.tasks import score_pool
from workbench.catalog.vector_sets import ROWS_IN_A_QUERY
from workbench.jobs.scoring import Unanswered

logger = logging.getLogger(__name__)

QUEUES_KEPT, QUEUES_KEPT_FOR_CLASSES = 16, 64  # each page of a class set needs the learners of all its classes
ANSWERS_BETWEEN_POOLS = 96
ANSWERS_ON_THE_FIRST_POOL = 12  # which has no neighbours of matches
REJECTIONS_BETWEEN_POOLS = 36
# A script or a large team can outrun the making of a pool, and would then be shown what the old one has left.
REJECTIONS_BEFORE_WAITING, MAX_WAIT_SECONDS = 24, 3
# The pool has run low if this many of the latest answers are rejections, and it knows nothing of this many matches.
LATEST, REJECTED_OF_LATEST, MATCHES_BEHIND = 12, 6, 12
SECONDS_BETWEEN_POOLS = 3
MAX_POOL_AGE_SECONDS = 600  # other queries' labels reach the learner with a new pool
SMALL_POOL = 200

refresher = ThreadPoolExecutor(1, thread_name_prefix="pools")
_queues: OrderedDict[tuple[UUID, int], Queue] = OrderedDict()
_queues_lock = threading.Lock()
_renewing = [threading.Lock() for _ in range(QUEUES_KEPT)]


class Queue:
    """One pool and its learner. Hold `lock` to use them."""

    def __init__(self, published: PublishedPool) -> None:
        self.published = published
        self.learner = Learner(published.pool)
        self.tallied = np.zeros(len(published.items), dtype=bool)
        self.lock = threading.Lock()
        self.renewal: Future[None] | None = None
        self.rejections = 0  # since the pool was gathered
        self.rejections_at_renewal = 0
        self._revision = 0
        self._new_answers = self._new_matches = 0
        self._latest: deque[bool] = deque(maxlen=LATEST)  # whether each was a rejection
        self._has_news_beyond = False
        self._beyond_the_pool: dict[int, float | None] = {}  # answers since it was gathered, by item

    def catch_up(self, query: Query) -> None:
        """Reads only the tallies that have changed since the last time."""
        if query.revision <= self._revision:
            return

        changed = query.tallies.filter(revision__gt=self._revision).order_by("revision")
        rows = list(changed.values_list("item_id", "revision", "answer"))
        positions = self.positions(item for item, *_ in rows)

        new = {item: answer for item, revision, answer in rows if revision > self.published.revision}
        if query.class_set_id and new and not self.published.is_whole:
            new = _without_rivals_choices(query, new)
        self._new_answers += len(new)
        rejected = [answer is not None and answer < 0.5 for answer in new.values()]
        self.rejections += sum(rejected)
        self._new_matches += sum(answer is not None and answer >= 0.5 for answer in new.values())
        self._latest.extend(rejected)
        self._has_news_beyond |= not new.keys() <= positions.keys()

        answers = {}
        for item, revision, answer in rows:
            self._revision = revision
            if item in positions:
                answers[positions[item]] = answer
            elif revision > self.published.revision:
                self._beyond_the_pool[item] = answer

        self.tallied[list(answers)] = True
        self.learner.learn(answers)

    def positions(self, items: Iterable[int]) -> dict[int, int]:
        """Where those of the items that are in the pool stand in it."""
        found, _, positions = np.intersect1d(np.fromiter(items, np.int64), self.published.items, return_indices=True)
        return dict(zip(found.tolist(), positions.tolist(), strict=True))

    def telling_answers(self) -> dict[int, float]:
        """By item: those of the learner's teachers, and those that the next pool will bring it."""
        teachers = self.learner.teachers
        known = dict(zip(self.published.items[teachers].tolist(), self.learner.answers[teachers].tolist(), strict=True))
        return known | {item: told for item, told in self._beyond_the_pool.items() if told is not None}

    def has_every_item(self, query: Query) -> bool:
        return self.published.is_whole and not self.has_missed_items(query)

    def has_missed_items(self, query: Query) -> bool:
        return self.published.catalog_revision < query.project.vector_set.revision

    def is_stale(self, query: Query) -> bool:
        age = time.time() - self.published.time
        enough = ANSWERS_BETWEEN_POOLS if self.published.revision else ANSWERS_ON_THE_FIRST_POOL
        has_learned = self._new_answers >= enough or self.rejections >= REJECTIONS_BETWEEN_POOLS
        has_moved_on = (has_learned or self._has_run_low()) and not self.published.is_whole
        is_behind = self.has_missed_items(query) or self._has_news_beyond
        return has_moved_on or age > (SECONDS_BETWEEN_POOLS if is_behind else MAX_POOL_AGE_SECONDS)

    def is_outrun(self, query: Query) -> bool:
        """A page of a class set draws on many pools, and cannot wait for each that runs low."""
        is_spent = self.rejections - self.rejections_at_renewal >= REJECTIONS_BEFORE_WAITING
        return (is_spent or (self._has_run_low() and not query.class_set_id)) and not self.published.is_whole

    def _has_run_low(self) -> bool:
        return self._latest.count(True) >= REJECTED_OF_LATEST and self._new_matches >= MATCHES_BEHIND

    def worth_keeping(self, query: Query) -> tuple[list[int], list[int]]:
        """The items that teach the learner, and the open ones that it would ask about first."""
        with self.lock:
            is_taught = query.goal == Query.Goal.TEACH
            ranked = np.argsort(-(hardness(self.learner) if is_taught else self.learner.beliefs()))
            leads = ranked[~self.tallied[ranked]][: places(LEADS)]
            return self.published.items[self.learner.teachers].tolist(), self.published.items[leads].tolist()


def queue_of(query: Query) -> Queue:
    """A stale pool serves on while the next is made, unless it is tiny, is answered faster than that, or may
    hold what the filters no longer keep."""
    queue = _kept(query) or _load(query) or renew(query, None)
    is_tiny_and_behind = queue.has_missed_items(query) and len(queue.tallied) < SMALL_POOL
    if queue.published.sought_stamp != sought_stamp(query):
        return renew(query, queue)
    if is_tiny_and_behind:
        with suppress(Unanswered):
            return renew(query, queue)

    deadline = time.monotonic() + MAX_WAIT_SECONDS
    newer = _after_waiting(query, queue, deadline)
    # A pool that was under way may be behind by the time that it lands.
    return queue if newer is queue else _after_waiting(query, newer, deadline)


def _after_waiting(query: Query, queue: Queue, deadline: float) -> Queue:
    with queue.lock:
        queue.catch_up(query)
        if queue.renewal is None and queue.is_stale(query):
            queue.rejections_at_renewal = queue.rejections
            queue.renewal = refresher.submit(_renew_in_background, query.id, queue)

    if (renewal := queue.renewal) and queue.is_outrun(query):
        wait([renewal], max(0, deadline - time.monotonic()))
    return _kept(query) or queue


def renew(query: Query, old: Queue | None) -> Queue:
    teachers, leads = old.worth_keeping(query) if old else ([], [])

    # One at a time: a pool that was begun earlier must not land on this one, and look like the end of the work.
    with _renewing[query.id % len(_renewing)]:
        score_pool(query.id, teachers=teachers, leads=leads)
        queue = _load(query)

    if queue is None:
        raise OSError(f"The pool of query {query.id} cannot be read back.")
    return queue


def _without_rivals_choices(query: Query, answers: dict[int, float | None]) -> dict[int, float | None]:
    """Most of a class's noes are on items that other classes chose, and are no sign that its own pool has run low."""
    reasons = query.tasks.filter(item_id__in=list(answers)[-ROWS_IN_A_QUERY:]).values_list("item_id", "reason")
    own = {item for item, reason in reasons if reason not in (Reason.RIVAL, Reason.SECOND_OPINION)}
    return {item: answer for item, answer in answers.items() if answer or item in own}


def _renew_in_background(query_id: int, old: Queue) -> None:
    try:
        renew(Query.objects.select_related("project__vector_set").get(id=query_id), old)
    except Exception as error:
        if not isinstance(error, Unanswered):  # which the pages say already
            logger.exception("The pool of query %s was not renewed", query_id)
        old.renewal = None
    finally:
        connection.close()


def _load(query: Query) -> Queue | None:
    published = read_pool(query)
    if published is None:
        return None

    queue = Queue(published)
    queue.catch_up(query)
    return _keep(query, queue)


def _kept(query: Query) -> Queue | None:
    with _queues_lock:
        if _key(query) in _queues:
            _queues.move_to_end(_key(query))
        return _queues.get(_key(query))


def _keep(query: Query, queue: Queue) -> Queue:
    """Returns the query's newest queue, which another thread may have made."""
    with _queues_lock:
        known = _queues.pop(_key(query), queue)
        newest = _queues[_key(query)] = max(known, queue, key=lambda one: one.published.time)
        if len(_queues) > (QUEUES_KEPT_FOR_CLASSES if query.class_set_id else QUEUES_KEPT):
            _queues.popitem(last=False)
    return newest


def _key(query: Query) -> tuple[UUID, int]:
    return query.project.vector_set.uid, query.id
