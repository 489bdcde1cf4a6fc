"""The kinds of job. Each app registers its own from its tasks.py."""

from collections.abc import Callable
from functools import cache

from django.utils.module_loading import autodiscover_modules

from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.projects.models import Project

# A step does some of the work and says whether that was all. It must be safe to repeat, and to kill at any point.
Step = Callable[[Job, Progress], bool]
Follower = Callable[[Project], Job | None]

_steps: dict[str, Step] = {}
_followers: dict[str, list[Follower]] = {}


def register(kind: str, step: Step) -> None:
    _steps[kind] = step


def follow(kind: str, follower: Follower) -> None:
    """Lets a later app queue its own job whenever one of this kind is done."""
    _followers.setdefault(kind, []).append(follower)


def queue_followers(job: Job) -> None:
    for follower in _followers.get(job.kind, []):
        follower(job.project)


@cache
def step_of(kind: str) -> Step:
    autodiscover_modules("tasks")
    return _steps[kind]
