"""Carries out one step of a job under a lease."""

import errno
import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone, translation

from retrieval.wording import _, about
from workbench.errors import USER_ERRORS, Refusal, describe, first_line
from workbench.jobs.kinds import queue_followers, step_of
from workbench.jobs.models import Job, State
from workbench.jobs.progress import Progress, Stopped
from workbench.storage import StorageError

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
    except Exception as fault:
        error = describe(fault) if isinstance(fault, USER_ERRORS) else about(type(fault).__name__, first_line(fault))
        if then == State.QUEUED and _may_pass(fault):
            _put_off(job, error)
            return False

        # A full disk is no fault of the program's, and needs no traceback.
        if not isinstance(fault, (*USER_ERRORS, OSError)):
            logger.exception("Job %s failed", job.id)
        state = State.FAILED

    logger.info("A step has ended", extra={"job": job.id, "kind": job.kind, "state": state})
    with transaction.atomic():
        still_ours = _leased(job).update(state=state, error=error, **_columns(progress))
        if still_ours and state == State.DONE:
            queue_followers(job.project, job.kind)
    return bool(still_ours) and state == then


def _may_pass(fault: Exception) -> bool:
    is_away = isinstance(fault, OperationalError | InterfaceError | StorageError)
    is_full = isinstance(fault, OSError) and fault.errno in (errno.ENOSPC, errno.EDQUOT)
    return is_away or is_full or (isinstance(fault, Refusal) and fault.status == 503)


def _put_off(job: Job, cause: str) -> None:
    """The sweeper sends it again, until what it needs is back or someone cancels it."""
    logger.warning("Job %s is put off: %s", job.id, cause)
    connection.close_if_unusable_or_obsolete()
    stage = _("Waiting to try again. %(cause)s", cause=cause)
    _leased(job).update(state=State.QUEUED, lease=None, stage=stage, seconds_left=None, touched=timezone.now())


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
