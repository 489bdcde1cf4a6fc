"""An annotator's request that an expert look at an item."""

from django.db.models import Case, OuterRef, QuerySet, Subquery, When
from django.utils.translation import gettext as _

from labeling.consensus import Cause
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, Task
from workbench.annotation.tallies import set_doubts, tallies_of
from workbench.errors import Refusal
from workbench.projects.models import Person, Project
from workbench.review.models import Flag
from workbench.review.rulings import standing_rulings


def flag(*, query: Query, person: Person, task: int, comment: str) -> Flag:
    """Sending it again changes nothing. The reply does not tell whether the item has been ruled on."""
    own = Task.objects.filter(id=task, person=person, query__in=[query, *query.rivals])
    item = own.values_list("item_id", flat=True).first()
    if item is None:
        raise Refusal(_("Task %(task)s is not one of yours in this query.") % {"task": task}, status=404)

    while query.replaced_by:  # No expert looks at a query that is history.
        query = query.replaced_by

    with locked(query):
        tally = tallies_of(query, [item])[item]
        if query.overlap is None and tally.ruling is None and tally.doubt not in (Cause.FLAG, Cause.CLASSES):
            set_doubts(query, {item: Cause.FLAG})
        elif tally.pk is None:
            set_doubts(query, {item: None})  # Only so that it has a tally.

        tally = tallies_of(query, [item])[item]
        same = Flag.objects.filter(tally=tally, person=person, comment=comment, answer=None).first()
        return same or Flag.objects.create(tally=tally, person=person, comment=comment)


def flags_in(project: Project) -> QuerySet[Flag]:
    # By a list of queries, so that the few flags are walked and not the many tallies.
    queries = list(project.queries.filter(replaced_by=None).values_list("id", flat=True))
    flags = Flag.objects.filter(tally__query__in=queries)
    return flags.select_related("person", "tally__query", "tally__item__chip__scene")


def open_flags(project: Project) -> QuerySet[Flag]:
    return flags_in(project).filter(answer=None)


def own_flags(project: Project, person: Person) -> QuerySet[Flag]:
    """Each has the `match` and `note` of the ruling that now stands, if it has been answered."""
    standing = standing_rulings().filter(tally=OuterRef("tally"))
    answered = {
        name: Case(When(answer__isnull=False, then=Subquery(standing.values(name)))) for name in ("match", "note")
    }
    return flags_in(project).filter(person=person).annotate(**answered)
