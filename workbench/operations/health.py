"""How the installation is doing: its services, workers, queues and jobs."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import connection
from django.db.models import Count

from workbench import storage
from workbench.celery import app
from workbench.jobs.kinds import Queue, queue_of
from workbench.jobs.models import ACTIVE, Job, State, Worker
from workbench.jobs.workers import living_workers

JOBS_SHOWN = 100


@dataclass(frozen=True)
class QueueState:
    name: str
    workers: int
    waiting: int  # jobs
    running: int


@dataclass(frozen=True)
class WorkerState:
    name: str
    queues: list[str]
    device: str
    started: datetime
    seen: datetime
    is_alive: bool


def services() -> dict[str, bool]:
    """Whether each answers."""
    checks: dict[str, Callable[[], object]] = {"database": _ask_database}
    checks |= {"broker": _ask_broker} if settings.REDIS_URL else {}
    checks |= {"storage": storage.check} if storage.is_shared() else {}
    return {name: answers(check) for name, check in checks.items()}


def answers(check: Callable[[], object]) -> bool:
    with suppress(Exception):  # Each client has its own errors.
        check()
        return True
    return False


def is_ready() -> bool:
    """Votes need the database alone, so nothing else takes a web server out of service."""
    return answers(_ask_database)


def workers() -> list[WorkerState]:
    alive = set(living_workers().values_list("id", flat=True))
    found = sorted(Worker.objects.order_by("name"), key=lambda one: one.id not in alive)
    return [WorkerState(one.name, one.queues, one.device, one.started, one.seen, one.id in alive) for one in found]


def queues() -> list[QueueState]:
    served = Counter(queue for queues in living_workers().values_list("queues", flat=True) for queue in queues)
    jobs = Counter[tuple[str, str]]()
    for kind, state, count in Job.objects.filter(state__in=ACTIVE).values_list("kind", "state").annotate(Count("id")):
        jobs[queue_of(kind), state] += count
    return [QueueState(one.value, served[one], jobs[one, State.QUEUED], jobs[one, State.RUNNING]) for one in Queue]


def jobs_in(*states: str) -> list[Job]:
    return list(Job.objects.filter(state__in=states).select_related("project").order_by("-touched")[:JOBS_SHOWN])


def _ask_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def _ask_broker() -> None:
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
