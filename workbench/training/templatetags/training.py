from typing import Any

from django import template
from django.core.cache import cache

from retrieval.captioning.lessons import CAPTIONER
from workbench.projects.models import Project
from workbench.training.evaluating import EVALUATE, tests_of
from workbench.training.habits import trains_by_itself
from workbench.training.offers import worth_learning
from workbench.training.running import TRAIN

register = template.Library()

SECONDS_KEPT = 60  # Counting a million labels takes too long for every page.


@register.simple_tag
def new_to_learn(project: Project) -> int | None:
    key = f"offer-{project.id}-{project.versions.filter(figures__isnull=False).count()}"
    return 0 if trains_by_itself(project) else cache.get_or_set(key, lambda: worth_learning(project), SECONDS_KEPT)


@register.simple_tag
def tuned_captioners(project: Project) -> dict[str, Any]:
    """For the page of captioning, whose app comes before this one."""
    versions = list(project.versions.filter(method=CAPTIONER).order_by("-number"))
    jobs = list(project.jobs.filter(kind__in=[TRAIN, EVALUATE]).order_by("id"))
    return {
        "versions": [one for one in versions if one.figures],
        "unfinished": next((one for one in versions if not one.figures), None),
        "tests": tests_of(project),
        **{"jobs": jobs, "is_busy": any(job.is_active for job in jobs)},
    }


@register.filter
def of_model(tests: dict[int, dict[str, Any]], number: int) -> dict[str, Any] | None:
    return tests.get(number)
