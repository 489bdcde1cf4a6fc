"""How a running step reports, and learns that it should stop."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

RATE_WINDOW = 40  # reports


class Stopped(Exception):
    """The job was cancelled, or someone else has taken it over."""


@dataclass
class Progress:
    """Held in memory, so that reporting is free and never joins the step's transactions."""

    stage: str = ""
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    watch: Callable[[Progress], None] | None = None  # is shown each report
    lost_lease: threading.Event = field(default_factory=threading.Event)
    _history: deque[tuple[float, int]] = field(default_factory=lambda: deque(maxlen=RATE_WINDOW))

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        if self.lost_lease.is_set():
            raise Stopped

        if stage != self.stage:
            self._history.clear()
            self.seconds_left = None
        self.stage, self.done, self.total = stage, done, total

        now = time.monotonic()
        self._history.append((now, done))
        then, done_then = self._history[0]
        if total and done > done_then:
            self.seconds_left = (total - done) * (now - then) / (done - done_then)
        if self.watch:
            self.watch(self)
