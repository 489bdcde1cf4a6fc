import os
import signal
from contextlib import suppress
from typing import Any

from celery.signals import worker_ready
from django.conf import settings
from django.core.management import CommandParser

from retrieval.encoders.encoder import pick_device
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import encoder_of
from workbench.commands import TerrasiftCommand
from workbench.errors import USER_ERRORS
from workbench.jobs.kinds import Queue
from workbench.operations.devices import gpus, take_gpu
from workbench.operations.teams import check_team
from workbench.operations.worker import step_aside, work
from workbench.search.indexes import index_of

WARM_PROJECTS = 4


class Command(TerrasiftCommand):
    help = "Serves some of a team's queues. It takes a GPU of its own, if the machine has any."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("queues", nargs="*", choices=[queue.value for queue in Queue], help="by default, all")

    def handle(self, *, queues: list[str], **options: Any) -> None:
        check_team()
        queues = list(dict.fromkeys(queues or [queue.value for queue in Queue]))
        settings.ASKS_FOR_SCORING = queues == [Queue.JOBS]
        device = "" if settings.ASKS_FOR_SCORING else _device()

        if Queue.SCORING in queues:
            _warm_up()
        else:
            step_aside()

        # Celery would wait for the steps that are under way, and some take hours.
        worker_ready.connect(_end_at_once)
        self.tell(f"Serving {', '.join(queues)}{device and f' on {device}'}.")
        work(queues, device=device)


def _device() -> str:
    if not os.environ.get("TERRASIFT_DEVICE") and (found := gpus()):
        return f"{take_gpu(found)[:12]} ({pick_device()})"
    return pick_device()


def _warm_up() -> None:
    """Before it says that it is there. What a project lacks is told to whoever searches it."""
    for vector_set in VectorSet.objects.select_related("project").order_by("-id")[:WARM_PROJECTS]:
        with suppress(*USER_ERRORS):
            encoder_of(vector_set).encode_text("warm up")
            index_of(vector_set).sample()


def _end_at_once(**details: object) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
