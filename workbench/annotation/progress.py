"""How a query is going."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Count, Q, QuerySet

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
    verdicts = query.tasks.filter(person=person).exclude(verdict="").order_by("id").values_list("verdict", flat=True)
    found = np.cumsum([False, *(verdict == Verdict.YES for verdict in verdicts)])
    seen = np.unique(np.linspace(0, len(found) - 1, CURVE_POINTS, dtype=int))

    run = dry_run(verdict == Verdict.YES for verdict in reversed(verdicts) if verdict != Verdict.UNUSABLE)
    curve = np.column_stack([seen, found[seen]]).tolist()

    # A dry run says nothing about the images that are still to come.
    is_growing = is_ingesting(query.project)
    may_stop = suggests_stopping(run) and not is_growing
    return OwnProgress(len(found) - 1, int(found[-1]), curve, run, may_stop, is_growing)


def with_team_counts(project: Project) -> QuerySet[Query]:
    return project.queries.annotate(
        seen=Count("tallies"),
        matches=Count("tallies", filter=Q(tallies__match=True)),
        disputes=Count("tallies", filter=Q(tallies__disputed=True)),
    )
