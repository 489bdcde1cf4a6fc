import logging
import threading

from django.conf import settings
from django.db import Error as DatabaseError

from workbench.celery import app
from workbench.errors import first_line
from workbench.jobs.kinds import Queue, queue_of
from workbench.jobs.models import State
from workbench.jobs.running import run_step, take

logger = logging.getLogger(__name__)

STEPS_AT_ONCE = 4  # A worker that also scores has more threads than this, so no job ever keeps a person waiting.
STALE_AFTER_SECONDS = 60  # The sweeper has sent another by then.

_places = threading.Semaphore(STEPS_AT_ONCE)


def send(job_id: int, kind: str) -> None:
    """On one machine there is one worker, and one queue."""
    queue = queue_of(kind) if settings.REDIS_URL else Queue.JOBS
    advance.apply_async((job_id, kind), queue=queue.value, expires=STALE_AFTER_SECONDS)


@app.task(ignore_result=True)
def advance(job_id: int, kind: str) -> None:
    """One step, and then to the back of the queue, so that long jobs take turns."""
    if not _places.acquire(blocking=False):
        return  # The sweeper sends it again.

    try:
        job = take(job_id)
        has_more = job and run_step(job, then=State.QUEUED)
    except DatabaseError as error:
        logger.warning("Job %s waits for the database: %s", job_id, first_line(error))
        return
    finally:
        _places.release()

    if has_more:
        send(job_id, kind)
