"""How a query is going."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Count, Q, QuerySet

from labeling.sampling import Reason
from labeling.stopping import dry_run, suggests_stopping
from workbench.annotation.models import Query, Verdict
from workbench.catalog.status import is_ingesting
from workbench.projects.models import Person, Project

CURVE_POINTS = 60


@dataclass(frozen=True)
class OwnProgress:
    """A person's own counts. The team's would tell them how others had voted."""

    seen: int
    found: int
    curve: list[list[int]]
    dry_run: int
    suggests_stopping: bool
    is_ingesting: bool


def own_progress(*, query: Query, person: Person) -> OwnProgress:
    answers = query.tasks.filter(person=person).exclude(verdict="").order_by("id").values_list("verdict", "reason")
    found = np.cumsum([False, *(verdict == Verdict.YES for verdict, _ in answers)])
    seen = np.unique(np.linspace(0, len(found) - 1, CURVE_POINTS, dtype=int))

    # An audit draws at random, so its rejections say nothing about the queue.
    ranked = (verdict for verdict, reason in reversed(answers) if reason != Reason.AUDIT)
    run = dry_run(verdict == Verdict.YES for verdict in ranked if verdict != Verdict.UNUSABLE)
    curve = np.column_stack([seen, found[seen]]).tolist()

    # A dry run says nothing about the images that are still to come.
    is_growing = is_ingesting(query.project)
    may_stop = suggests_stopping(run) and not is_growing
    return OwnProgress(len(found) - 1, int(found[-1]), curve, run, may_stop, is_growing)


def with_team_counts(project: Project) -> QuerySet[Query]:
    is_answered = ~Q(tallies__yes=0, tallies__no=0, tallies__unsure=0) | Q(tallies__match__isnull=False)
    return project.queries.annotate(
        seen=Count("tallies", filter=is_answered),
        matches=Count("tallies", filter=Q(tallies__match=True)),
        disputes=Count("tallies", filter=Q(tallies__disputed=True)),
    )
