"""Runs a job in a command's own process, so that it needs no worker."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from django.db import transaction
from tqdm import tqdm

from retrieval.wording import _
from workbench.errors import Refusal
from workbench.jobs.kinds import queue_followers
from workbench.jobs.models import Job, State
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import cancel, sweep
from workbench.jobs.running import HEARTBEAT_SECONDS, run_step, take
from workbench.projects.models import Project

LOG_EVERY_SECONDS = 15


def run_in_foreground(start: Callable[[], Job]) -> Job:
    """Returns once the job that `start` queues is done. Ctrl-C cancels it."""
    with transaction.atomic():
        job = start()
        ours = take(job.id)

    with _bar() as show:
        try:
            _see_through(job, ours, show)
        except KeyboardInterrupt:
            cancel(job)
            raise

    if job.state != State.DONE:
        raise Refusal(job.error or _("The job was cancelled."))
    return job


def finish_followers(project: Project, kind: str) -> None:
    """A command does itself what a worker would do after a job of this kind."""
    for job in queue_followers(project, kind):
        if job.is_active:
            run_in_foreground(partial(Job.objects.get, id=job.id))


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """For work that a command does without a job."""
    with _bar() as show:
        yield Progress(watch=show)


@contextmanager
def _bar() -> Iterator[Callable[[Progress | Job], None]]:
    seconds = 0.5 if sys.stderr.isatty() else LOG_EVERY_SECONDS
    with tqdm(unit="", leave=False, delay=1, mininterval=seconds, miniters=0) as bar:

        def show(progress: Progress | Job) -> None:
            bar.set_description(progress.stage, refresh=False)
            bar.total = progress.total or None
            bar.update(progress.done - bar.n)

        yield show


def _see_through(job: Job, ours: Job | None, show: Callable[[Progress | Job], None]) -> None:
    while job.is_active:
        if ours is None:
            # Someone queued the same job again, and a worker has it.
            time.sleep(HEARTBEAT_SECONDS)
            sweep()
            show(job)
            ours = take(job.id)
        elif not run_step(ours, then=State.RUNNING, watch=show):
            ours = None
        job.refresh_from_db()
