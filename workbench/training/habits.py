"""Trains the projects that have asked for it, whenever enough is new."""

from contextlib import suppress

from django.core.cache import cache
from django.utils.translation import gettext_noop

from retrieval.captioning.lessons import CAPTIONER
from retrieval.learning.lessons import EXPERTS, LORA, STUDENT
from workbench.errors import USER_ERRORS
from workbench.jobs.models import ACTIVE
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.training.models import Habit
from workbench.training.offers import worth_learning
from workbench.training.running import TRAIN, start_training

SECONDS_BETWEEN_LOOKS = 600


def trains_by_itself(project: Project) -> bool:
    return Habit.objects.filter(project=project).exists()


def set_habit(*, project: Project, by_itself: bool) -> None:
    if by_itself and Habit.objects.get_or_create(project=project)[1]:
        log_change(project.id, gettext_noop("Let the search improve by itself."))
    if not by_itself and Habit.objects.filter(project=project).delete()[0]:
        log_change(project.id, gettext_noop("Stopped the search from improving by itself."))


def train_where_due() -> None:
    """One that was cancelled or has failed is not begun again until as much more is new."""
    for habit in Habit.objects.select_related("project"):
        project = habit.project
        is_its_turn = cache.add(f"habit-{habit.id}", True, SECONDS_BETWEEN_LOOKS)
        if is_its_turn and not _has_work_to_lose(project) and worth_learning(project, counts_unfinished=True):
            with suppress(*USER_ERRORS):  # There may be too few matches yet.
                start_training(project=project)


def _has_work_to_lose(project: Project) -> bool:
    """A slow training that was stopped may yet go on."""
    is_paused = project.versions.filter(figures__isnull=True, method__in=[EXPERTS, LORA, STUDENT, CAPTIONER]).exists()
    return is_paused or project.jobs.filter(kind=TRAIN, state__in=ACTIVE).exists()
