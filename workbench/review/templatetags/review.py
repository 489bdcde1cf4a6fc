"""What the labelling page shows of the experts' work, and the words for votes and labels."""

from django import template
from django.utils.translation import pgettext_lazy

from labeling.consensus import Source
from workbench.annotation.models import Query, Verdict
from workbench.projects.models import Person
from workbench.review.examples import examples_of
from workbench.review.feedback import new_rulings
from workbench.review.models import GuidelineExample

register = template.Library()

SOURCES = {
    Source.ANNOTATOR: pgettext_lazy("source", "one vote"),
    Source.CONSENSUS: pgettext_lazy("source", "agreed"),
    Source.EXPERT: pgettext_lazy("source", "ruled"),
}


@register.simple_tag
def guideline_examples(query: Query) -> list[GuidelineExample]:
    return list(examples_of(query).order_by("-tally__ruling", "tally__query_id", "id"))


@register.simple_tag
def new_rulings_against(person: Person, query: Query) -> int:
    return new_rulings(query.project, person).count()


@register.filter
def verdict_word(verdict: str) -> str:
    return str(Verdict(verdict).label).lower()


@register.filter
def source_word(source: str) -> str:
    return str(SOURCES.get(Source(source), source))
