"""How fast a project's people work."""

from collections import defaultdict

from labeling.stopping import seconds_for_a_view
from workbench.annotation.models import Query, Vote

LATEST_VOTES = 1200


def pace_of(query: Query) -> float | None:
    """Seconds for each image, by the query's latest votes. None while they are too few."""
    latest = query.tallies.order_by("-revision").values_list("item_id", flat=True)[:LATEST_VOTES]
    votes = Vote.objects.filter(task__query=query, task__item_id__in=list(latest))

    # A correction is no further view.
    rows = votes.order_by("-id").values_list("task_id", "task__person_id", "created")
    first = {task: (person, created) for task, person, created in rows}
    times = defaultdict(list)
    for person, created in first.values():
        times[person].append(created.timestamp())
    return seconds_for_a_view(times.values())
