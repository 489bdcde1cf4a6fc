"""A Celery worker. `serve` starts one as `python -m workbench.operations.worker`."""

import os
import secrets
import socket
import sys
import threading
import time
import warnings
from collections.abc import Sequence

import django

NICENESS = 15  # bulk work yields to people who are waiting
SCORING_THREADS = 8


def work(queues: Sequence[str], *, device: str) -> None:
    """Until it is killed. Nothing needs tidying then, since its jobs go on elsewhere."""
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    from celery.exceptions import SecurityWarning
    from celery.signals import task_prerun

    from workbench.celery import app
    from workbench.jobs.kinds import Queue
    from workbench.jobs.tasks import STEPS_AT_ONCE

    warnings.simplefilter("ignore", SecurityWarning)  # about the account that it runs as
    # As a request does, so that a thread whose database has restarted connects again.
    task_prerun.connect(django.db.close_old_connections)
    name = f"{socket.gethostname()} {os.getpid()} {secrets.token_hex(2)}"
    threading.Thread(target=_give_signs_of_life, args=[name, list(queues), device], daemon=True).start()

    # Threads and not forks: they share one copy of the model, and FAISS can hang after a fork.
    threads = STEPS_AT_ONCE + SCORING_THREADS * (Queue.SCORING in queues)
    options = ["--pool=threads", f"--concurrency={threads}", f"--queues={','.join(queues)}", "--loglevel=WARNING"]
    app.worker_main(["--quiet", "worker", *options, "--without-mingle", "--without-gossip", "--without-heartbeat"])


def step_aside() -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)


def _give_signs_of_life(name: str, queues: list[str], device: str) -> None:
    from workbench.jobs.workers import SIGN_OF_LIFE_SECONDS, note_alive

    while True:
        try:
            note_alive(name, queues=queues, device=device)
        except django.db.Error:
            django.db.connection.close()
        time.sleep(SIGN_OF_LIFE_SECONDS)


def _end_with_parent() -> None:
    """The parent holds our standard input, which closes however it dies."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    step_aside()
    threading.Thread(target=_end_with_parent, daemon=True).start()

    os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
    django.setup()
    from retrieval.encoders.encoder import pick_device
    from workbench.jobs.kinds import Queue

    work([queue.value for queue in Queue], device=pick_device())


if __name__ == "__main__":
    main()
