"""Runs a training in a process of its own, so that torch never shares one with FAISS."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from retrieval.encoders.encoder import pick_device
from retrieval.errors import InputError
from retrieval.wording import _


class News(NamedTuple):
    share: float  # of the work, that is done
    loss: float | None = None


def train_apart(examples: Path, out: Path, report: Callable[[News], None], program: str) -> None:
    """`program` is a module that calls `serve_parent`. If `report` raises, the training ends."""
    command = [sys.executable, "-m", program, str(examples), str(out), pick_device()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        (examples / "log").open("w+", errors="replace") as log,
        subprocess.Popen(command, cwd=Path(__file__).parents[2], stderr=log, process_group=0, **pipes) as child,  # type: ignore[call-overload]
    ):
        try:
            for line in child.stdout:
                report(News(*json.loads(line)))
            child.wait()
        finally:
            child.kill()

        if child.returncode:
            raise InputError(_("The training failed: %(cause)s", cause=last_words(log, child.returncode)))


def last_words(log: IO[str], code: int) -> str:
    """Of a process that has failed."""
    log.seek(0)
    return log.read().strip().rpartition("\n")[2] or _("exit code %(code)s", code=code)


def serve_parent(run: Callable[[Path, Path, str], Iterator[News]]) -> None:
    """The other end: prints the news, and ends when its standard input closes."""

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    for news in run(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]):
        print(json.dumps(news), flush=True)
