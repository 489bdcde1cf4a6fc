"""Work that someone waits for, and that needs the model or the index.

On one machine it is done by whoever asks. In a team, a process without a model asks a scoring worker.
"""

import io
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from celery.exceptions import TimeoutError as NoAnswerYet
from django.conf import settings
from django.db import OperationalError
from django.utils import translation
from kombu.utils.json import register_type
lazy from kombu.exceptions import OperationalError as BrokerError
lazy from redis import RedisError

from retrieval.wording import _, packed, unpacked
from workbench.celery import app
from workbench.errors import USER_ERRORS, Refusal, describe, status_of
from workbench.jobs.kinds import Queue
from workbench.jobs.workers import is_served
from workbench.storage import StorageError

PATIENCE_SECONDS = 60
NO_WORKER = _("No scoring worker is answering, so search must wait. Voting goes on in queries that are ranked already.")


class Unanswered(Refusal):
    def __init__(self) -> None:
        super().__init__(NO_WORKER, status=503)


def scoring_task[**Asked, Answer](function: Callable[Asked, Answer]) -> Callable[Asked, Answer]:
    """It must take and return JSON and arrays alone, and be imported by its app's tasks.py."""

    @app.task(name=f"{function.__module__}.{function.__name__}", queue=Queue.SCORING.value)
    def task(language: str | None, arguments: Any, options: Any) -> dict[str, Any]:
        try:
            with translation.override(language):
                return {"answer": function(*arguments, **options)}
        except USER_ERRORS as error:
            return {"refusal": packed(describe(error)), "status": status_of(error)}
        except StorageError, OperationalError:
            return {"refusal": packed(NO_WORKER), "status": 503}

    @wraps(function)
    def call(*arguments: Asked.args, **options: Asked.kwargs) -> Answer:
        if not settings.ASKS_FOR_SCORING:
            return function(*arguments, **options)

        reply = _ask(task, translation.get_language(), arguments, options)
        if "refusal" in reply:
            raise Refusal(unpacked(reply["refusal"]), status=reply["status"])
        return reply["answer"]

    return call


def _ask(task: Any, *arguments: Any) -> dict[str, Any]:
    deadline, result = time.monotonic() + PATIENCE_SECONDS, None
    try:
        while is_served(Queue.SCORING) and time.monotonic() < deadline:
            result = result or task.apply_async(arguments, expires=PATIENCE_SECONDS)
            try:
                return result.get(timeout=1, disable_sync_subtasks=False)
            except NoAnswerYet:
                continue
    except (BrokerError, RedisError, RuntimeError) as error:  # Celery raises the last when it cannot reconnect.
        raise Unanswered from error
    raise Unanswered


def _as_bytes(array: np.ndarray) -> bytes:
    out = io.BytesIO()
    np.save(out, array, allow_pickle=False)
    return out.getvalue()


register_type(np.ndarray, "array", _as_bytes, lambda data: np.load(io.BytesIO(data), allow_pickle=False))
