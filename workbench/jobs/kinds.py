"""The kinds of job. Each app registers its own from its tasks.py."""

from collections.abc import Callable
from functools import cache

from django.utils.module_loading import autodiscover_modules

from workbench.jobs.models import Job
from workbench.jobs.progress import Progress

# A step does some of the work and says whether that was all. It must be safe to repeat, and to kill at any point.
Step = Callable[[Job, Progress], bool]

_steps: dict[str, Step] = {}


def register(kind: str, step: Step) -> None:
    _steps[kind] = step


@cache
def step_of(kind: str) -> Step:
    autodiscover_modules("tasks")
    return _steps[kind]
