"""Gives each GPU to one worker."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from workbench.errors import Refusal

_held: list[FileLock] = []


def gpus() -> list[str]:
    """Those that this process may use, as CUDA_VISIBLE_DEVICES names them. Asking torch would fix its choice."""
    if not shutil.which("nvidia-smi"):
        return []

    listing = subprocess.run(
        ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True
    )
    found = [] if listing.returncode else listing.stdout.split()
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return found
    by_number = {str(number): name for number, name in enumerate(found)}
    return [
        by_number.get(name, name) for name in visible.split(",") if name in by_number or name[:4] in ("GPU-", "MIG-")
    ]


def take_gpu(among: Sequence[str]) -> str:
    """The first that no other worker here has. It is this process's until that ends, and the only one that it sees."""
    for name in among:
        try:
            lock = FileLock(Path(tempfile.gettempdir(), f"terrasift-{name}.lock"), blocking=False)
            lock.acquire()
        except Timeout:
            continue

        _held.append(lock)
        os.environ["CUDA_VISIBLE_DEVICES"] = name
        return name
    raise Refusal("Each GPU here has a worker. Give that one more queues, or set TERRASIFT_DEVICE=cpu for this one.")
