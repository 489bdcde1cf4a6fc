"""The open disputes, and why each is one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from labeling.consensus import Cause
from workbench.annotation.models import Tally, Task
from workbench.projects.models import Project
from workbench.review.doubting import twins_in
from workbench.review.models import Dispute

REASONS = {
    Cause.SPLIT: _("The votes differ."),
    Cause.UNSURE: _("Several people could not tell."),
    Cause.TWIN: _("A near-identical image has the opposite label."),
    Cause.LEARNER: _("The images most like it have the opposite label."),
    Cause.FLAG: _("An annotator asked for an expert."),
    Cause.CLASSES: _("It is a match of two classes that exclude each other."),
    Cause.IMPORT: _("An imported label says otherwise."),
}


class Explained(NamedTuple):
    tally: Tally
    cause: Cause
    twin: Tally | None

    @property
    def why(self) -> str:
        return str(REASONS[self.cause])


def open_disputes(project: Project) -> QuerySet[Dispute]:
    in_use = Dispute.objects.filter(query__project=project, query__replaced_by=None)
    return in_use.select_related("query", "item__chip__scene")


def explained(tallies: Sequence[Tally]) -> list[Explained]:
    """One that is not in dispute has come to an expert by a flag."""
    twins = _twins_of([tally for tally in tallies if tally.cause == Cause.TWIN])
    return [Explained(tally, Cause(tally.cause or Cause.FLAG), twins.get(tally.id)) for tally in tallies]


def votes_on(tallies: Sequence[Tally]) -> dict[int, list[Task]]:
    """By tally id, the tasks that hold its standing votes."""
    queries, items = {tally.query_id for tally in tallies}, {tally.item_id for tally in tallies}
    tasks = Task.objects.filter(query_id__in=queries, item_id__in=items).exclude(verdict="").select_related("person")

    by_subject = defaultdict(list)
    for task in sorted(tasks, key=lambda task: task.id):
        by_subject[task.query_id, task.item_id].append(task)
    return {tally.id: by_subject[tally.query_id, tally.item_id] for tally in tallies}


def _twins_of(tallies: Sequence[Tally]) -> dict[int, Tally]:
    """By tally id, the likest image that has the opposite label."""
    labels = {tally.id: tally.match for tally in tallies}
    pairs = [pair for query in {tally.query_id for tally in tallies} for pair in twins_in(query)]
    links = [(one, other) for pair in pairs for one, other in (pair[:2], pair[1::-1]) if one in labels]

    others = Tally.objects.filter(match__isnull=False).select_related("item__chip__scene")
    found = others.in_bulk([link[1] for link in links])
    return {one: found[other] for one, other in reversed(links) if other in found and found[other].match != labels[one]}
