"""The kinds of job. Each app registers its own from its tasks.py."""

from collections.abc import Callable
from enum import StrEnum
from functools import cache

from django.utils.module_loading import autodiscover_modules

from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.projects.models import Project

# A step does some of the work and says whether that was all. It must be safe to repeat, and to kill at any point.
Step = Callable[[Job, Progress], bool]
Follower = Callable[[Project], Job | None]


class Queue(StrEnum):
    SCORING = "scoring"  # what someone waits for
    ENCODING = "encoding"
    TRAINING = "training"
    JOBS = "jobs"  # the rest, which need no model


_steps: dict[str, tuple[Step, Queue]] = {}
_followers: dict[str, list[Follower]] = {}


def register(kind: str, step: Step, queue: Queue = Queue.JOBS) -> None:
    _steps[kind] = step, queue


def follow(kind: str, follower: Follower) -> None:
    """Lets a later app queue its own job whenever one of this kind is done."""
    _followers.setdefault(kind, []).append(follower)


def queue_followers(project: Project, kind: str) -> list[Job]:
    return [job for follower in _followers.get(kind, []) if (job := follower(project))]


def step_of(kind: str) -> Step:
    return _registered(kind)[0]


def queue_of(kind: str) -> Queue:
    return _registered(kind)[1]


@cache
def _registered(kind: str) -> tuple[Step, Queue]:
    autodiscover_modules("tasks")
    return _steps[kind]
