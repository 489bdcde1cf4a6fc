"""What the labelling page shows of the experts' work."""

from django import template

from workbench.annotation.models import Query
from workbench.review.examples import examples_of
from workbench.review.models import GuidelineExample

register = template.Library()


@register.simple_tag
def guideline_examples(query: Query) -> list[GuidelineExample]:
    return list(examples_of(query).order_by("-tally__ruling", "tally__query_id", "id"))
