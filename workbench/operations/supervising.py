"""Keeps a worker running beside the web server, and sweeps for stalled jobs."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from workbench.jobs.queueing import sweep

logger = logging.getLogger(__name__)

CHECK_EVERY_SECONDS = 3


@contextmanager
def supervised_worker() -> Iterator[None]:
    # A kill can leave half a message, and the sweeper sends again all that matters.
    for message in settings.BROKER_FOLDER.glob("*"):
        message.unlink(missing_ok=True)

    ended = threading.Event()
    thread = threading.Thread(target=_supervise, args=[ended], daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _supervise(ended: threading.Event) -> None:
    worker = _start_worker()
    while not ended.wait(CHECK_EVERY_SECONDS):
        if worker.poll() is not None:
            logger.warning("The worker ended with code %s. Starting another.", worker.returncode)
            worker = _start_worker()
        try:
            sweep()
        except Exception as error:  # The database or the broker is away. The next round tries again.
            logger.warning("Cannot sweep for stalled jobs: %s", error)
            connection.close()

    worker.kill()
    worker.wait()


def _start_worker() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "workbench.operations.worker"]
    environment = {**os.environ, "TERRASIFT_HOME": str(settings.HOME)}
    # In a group of its own: Ctrl-C reaches the terminal's whole group, and is the server's to act on.
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, cwd=settings.PACKAGE.parent, env=environment, process_group=0
    )
