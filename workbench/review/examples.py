"""Rulings that annotators see beside the guideline."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from workbench.annotation.models import Query, Tally
from workbench.errors import Refusal
from workbench.projects.changes import log_change
from workbench.review.models import GuidelineExample

MOST_EXAMPLES = 24


def examples_of(query: Query) -> QuerySet[GuidelineExample]:
    """A class set is judged in one pass, so the examples of all its classes are shown."""
    which = Q(tally__query=query) | Q(tally__query__in=list(query.rivals))
    return GuidelineExample.objects.filter(which).select_related("tally__query", "tally__item__chip__scene")


def add_example(query: Query, tally: Tally, *, note: str) -> None:
    """The caller holds the query's lock."""
    if GuidelineExample.objects.filter(tally__query=query).exclude(tally=tally).count() >= MOST_EXAMPLES:
        raise Refusal(_("A guideline holds at most %(most)s examples. Take one off first.") % {"most": MOST_EXAMPLES})

    if GuidelineExample.objects.get_or_create(tally=tally, defaults={"note": note})[1]:
        pattern = gettext_noop("Made %(name)s a guideline example of the query “%(text)s”.")
        log_change(query.project_id, pattern, name=tally.item.name, text=query.text)


def remove_example(query: Query, item: int) -> None:
    for example in GuidelineExample.objects.filter(tally__query=query, tally__item=item):
        example.delete()
        pattern = gettext_noop("Took %(name)s off the guideline of the query “%(text)s”.")
        log_change(query.project_id, pattern, name=example.tally.item.name, text=query.text)
