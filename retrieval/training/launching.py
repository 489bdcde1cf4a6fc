"""Runs a training in a process of its own."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from retrieval.encoders.encoder import pick_device
from retrieval.errors import InputError
from retrieval.wording import _


def train_apart(examples: Path, out: Path, report: Callable[[float], None]) -> None:
    """`report` is told the share that is done. If it raises, the training ends."""
    command = [sys.executable, "-m", "retrieval.training.running", str(examples), str(out), pick_device()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        (examples / "log").open("w+", errors="replace") as log,
        subprocess.Popen(command, cwd=Path(__file__).parents[2], stderr=log, process_group=0, **pipes) as child,  # type: ignore[call-overload]
    ):
        try:
            for line in child.stdout:
                report(float(line))
            child.wait()
        finally:
            child.kill()

        if child.returncode:
            log.seek(0)
            cause = log.read().strip().rpartition("\n")[2] or _("exit code %(code)s", code=child.returncode)
            raise InputError(_("The training failed: %(cause)s", cause=cause))
