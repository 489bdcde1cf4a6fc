"""How many decisions each person makes in a day."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from django.db.models import Count, DateField, Func, Q

from labeling.sampling import Reason
from workbench.annotation.models import Query, Verdict, Vote
from workbench.dashboard.keeping import until_changed


def decisions_in(queries: Sequence[Query]) -> dict[int, Counter[date]]:
    """By person id. A decision is an answer for one item on one day, in a query or in a whole class set."""
    together = defaultdict(list)
    for query in queries:
        together[query.class_set_id or -query.id].append(query)

    days: dict[int, Counter[date]] = defaultdict(Counter)
    for classes in together.values():
        for person, day, count in _count(classes):
            days[person][day] += count
    return days


def _count(classes: Sequence[Query]) -> list[tuple[int, date, int]]:
    # A rival's vote follows from another. It would count anew when a set is made or dissolved.
    votes = Vote.objects.filter(task__query__in=classes).exclude(
        Q(verdict=Verdict.WITHDRAWN) | Q(task__reason__in=[Reason.RIVAL, Reason.IMPORTED])
    )
    # Both databases have DATE, in UTC. TruncDate would call Python for each of SQLite's rows.
    days = votes.annotate(day=Func("created", function="DATE", output_field=DateField()))
    rows = days.values_list("task__person", "day").annotate(count=Count("task__item", distinct=True))
    return until_changed("decisions", classes, lambda: list(rows))
