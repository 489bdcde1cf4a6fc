"""The Celery worker that `serve` starts: `python -m workbench.operations.worker`."""

import os
import sys
import threading
import warnings

NICENESS = 15  # bulk work yields to people who are waiting


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    threading.Thread(target=_end_with_parent, daemon=True).start()

    os.environ.update(DJANGO_SETTINGS_MODULE="workbench.settings", CELERY_SKIP_CHECKS="1")
    from celery.exceptions import SecurityWarning

    from workbench.celery import app

    warnings.simplefilter("ignore", SecurityWarning)  # about the account that serve itself runs as

    # Threads and not forks: they share one copy of the model, and FAISS can hang after a fork.
    options = ["--pool=threads", "--concurrency=4", "--without-mingle", "--without-gossip", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--loglevel=WARNING", *options])


def _end_with_parent() -> None:
    """The parent holds our standard input, which closes however it dies. Jobs go on after a kill."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    main()
