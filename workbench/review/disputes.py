"""What an expert needs in order to rule."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet

from workbench.annotation.models import Tally, Task
from workbench.projects.models import Project
from workbench.review.models import Dispute


def open_disputes(project: Project) -> QuerySet[Dispute]:
    return Dispute.objects.filter(query__project=project).select_related("query", "item__chip__scene")


def votes_on(tallies: Sequence[Tally]) -> dict[int, list[Task]]:
    """By tally id, the tasks that hold its standing votes."""
    queries, items = {tally.query_id for tally in tallies}, {tally.item_id for tally in tallies}
    tasks = Task.objects.filter(query_id__in=queries, item_id__in=items).exclude(verdict="").select_related("person")

    by_subject = defaultdict(list)
    for task in sorted(tasks, key=lambda task: task.id):
        by_subject[task.query_id, task.item_id].append(task)
    return {tally.id: by_subject[tally.query_id, tally.item_id] for tally in tallies}
