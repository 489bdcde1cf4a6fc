"""Lets requests that come at the same time share one run."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future


class Batcher[Asked, Answer]:
    """Nothing waits for a batch to fill: whatever has come while one run was going makes up the next."""

    def __init__(self, run: Callable[[list[Asked]], Sequence[Answer]]) -> None:
        self._run = run
        self._waiting: list[tuple[Asked, Future[Answer]]] = []
        self._joining, self._running = threading.Lock(), threading.Lock()

    def __call__(self, asked: Asked) -> Answer:
        answer: Future[Answer] = Future()
        with self._joining:
            self._waiting.append((asked, answer))
        with self._running:
            if not answer.done():
                self._run_waiting()
        return answer.result()

    def _run_waiting(self) -> None:
        with self._joining:
            batch, self._waiting = self._waiting, []
        try:
            answers = self._run([asked for asked, _ in batch])
        except BaseException as error:
            for _, future in batch:
                future.set_exception(error)
        else:
            for (_, future), answer in zip(batch, answers, strict=True):
                future.set_result(answer)
