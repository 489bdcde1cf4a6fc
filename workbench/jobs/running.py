"""Carries out one step of a job under a lease."""

import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone, translation

from retrieval.wording import about
from workbench.errors import USER_ERRORS, describe
from workbench.jobs.kinds import queue_followers, step_of
from workbench.jobs.models import Job, State
from workbench.jobs.progress import Progress, Stopped

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1.0

Watcher = Callable[[Progress], None]


def take(job_id: int) -> Job | None:
    """Only one of those who try gets a queued job, however often the broker delivers its id."""
    lease = uuid.uuid4()
    queued = Job.objects.filter(id=job_id, state=State.QUEUED)
    queued.update(state=State.RUNNING, lease=lease, touched=timezone.now())
    return Job.objects.filter(id=job_id, lease=lease).first()


def run_step(job: Job, *, then: State, watch: Watcher | None = None) -> bool:
    """Says whether there is more to do, in which case the job is left in the state `then`."""
    # In English whoever started it, since what it stores is for all readers.
    with translation.override(None):
        return _run_step(job, then, watch)


def _run_step(job: Job, then: State, watch: Watcher | None) -> bool:
    progress = Progress(job.stage, job.done, job.total, job.seconds_left)
    try:
        with _heartbeat(job, progress, watch):
            state, error = State.DONE if step_of(job.kind)(job, progress) else then, ""
    except Stopped:
        return False
    except USER_ERRORS as refusal:
        state, error = State.FAILED, describe(refusal)
    except Exception as fault:
        # A full disk is no fault of the program's, and needs no traceback.
        if not isinstance(fault, OSError):
            logger.exception("Job %s failed", job.id)
        state, error = State.FAILED, about(type(fault).__name__, fault)

    with transaction.atomic():
        still_ours = _leased(job).update(state=state, error=error, **_columns(progress))
        if still_ours and state == State.DONE:
            queue_followers(job)
    return bool(still_ours) and state == then


@contextmanager
def _heartbeat(job: Job, progress: Progress, watch: Watcher | None) -> Iterator[None]:
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            try:
                if not _leased(job).update(**_columns(progress)):
                    progress.lost_lease.set()
            except DatabaseError:
                connection.close()
            if watch:
                watch(progress)
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _leased(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(id=job.id, lease=job.lease)


def _columns(progress: Progress) -> dict[str, Any]:
    shown = {name: getattr(progress, name) for name in ("stage", "done", "total", "seconds_left")}
    return {**shown, "touched": timezone.now()}
