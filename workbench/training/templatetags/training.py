from django import template
from django.core.cache import cache

from workbench.projects.models import Project
from workbench.training.habits import trains_by_itself
from workbench.training.offers import worth_learning

register = template.Library()

SECONDS_KEPT = 60  # Counting a million labels takes too long for every page.


@register.simple_tag
def new_to_learn(project: Project) -> int | None:
    key = f"offer-{project.id}-{project.versions.count()}"
    return 0 if trains_by_itself(project) else cache.get_or_set(key, lambda: worth_learning(project), SECONDS_KEPT)
