"""Which workers are alive, and which queues they serve."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from workbench.jobs.models import Worker

SIGN_OF_LIFE_SECONDS = 3
DEAD_AFTER, FORGOTTEN_AFTER = timedelta(seconds=10), timedelta(hours=1)


def note_alive(name: str, *, queues: list[str], device: str) -> None:
    now = timezone.now()
    if not Worker.objects.filter(name=name).update(seen=now):
        Worker.objects.filter(seen__lt=now - FORGOTTEN_AFTER).delete()
        Worker.objects.create(name=name, queues=queues, device=device, seen=now)


def living_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gt=timezone.now() - DEAD_AFTER)


def is_served(queue: str) -> bool:
    return count_serving(queue) > 0


def count_serving(queue: str) -> int:
    return sum(queue in queues for queues in living_workers().values_list("queues", flat=True))
