from django import template
from django.conf import settings

from workbench.jobs.kinds import Queue
from workbench.jobs.scoring import NO_WORKER
from workbench.jobs.workers import is_served
from workbench.wording import translated

register = template.Library()


@register.simple_tag
def scoring_trouble() -> str:
    return translated(NO_WORKER) if settings.ASKS_FOR_SCORING and not is_served(Queue.SCORING) else ""
