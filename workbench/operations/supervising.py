"""Keeps a worker running beside the web server, and sweeps for stalled jobs."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from django.conf import settings
from django.db import connection

from workbench.errors import first_line
from workbench.jobs.queueing import sweep
from workbench.training.habits import train_where_due

logger = logging.getLogger(__name__)

CHECK_EVERY_SECONDS = 3


@contextmanager
def supervised_worker() -> Iterator[None]:
    # A kill can leave half a message, and the sweeper sends again all that matters.
    for message in settings.BROKER_FOLDER.glob("*"):
        message.unlink(missing_ok=True)

    worker = _start_worker()

    def replace_if_dead() -> None:
        nonlocal worker
        if worker.poll() is not None:
            logger.warning("The worker ended with code %s. Starting another.", worker.returncode)
            worker = _start_worker()

    try:
        with _every_few_seconds(replace_if_dead), sweeping():
            yield
    finally:
        worker.kill()
        worker.wait()


def sweeping() -> AbstractContextManager[None]:
    return _every_few_seconds(_sweep)


def _sweep() -> None:
    try:
        sweep()
        train_where_due()
    except Exception as error:  # The database or the broker is away. The next round tries again.
        logger.warning("Cannot sweep for stalled jobs: %s", first_line(error))
        connection.close()


@contextmanager
def _every_few_seconds(check: Callable[[], None]) -> Iterator[None]:
    def repeat() -> None:
        while not ended.wait(CHECK_EVERY_SECONDS):
            check()

    ended, thread = threading.Event(), threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _start_worker() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "workbench.operations.worker"]
    environment = {**os.environ, "TERRASIFT_HOME": str(settings.HOME)}
    # In a group of its own: Ctrl-C reaches the terminal's whole group, and is the server's to act on.
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, cwd=settings.PACKAGE.parent, env=environment, process_group=0
    )
