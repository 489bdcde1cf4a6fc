"""People are shown the rulings against them. A vote that they then change says nothing of their skill."""

from collections.abc import Collection

from django.db.models import Min

from workbench.annotation.judging import Counted
from workbench.annotation.models import Query, Verdict, Vote


def votes_without_hindsight(query: Query, ruled: Collection[int]) -> dict[int, list[Counted]]:
    """By item id: each person's vote as it stood at the first ruling, or else their first yes or no after it."""
    tallies = query.tallies.filter(item_id__in=ruled)
    ruled_at = dict(tallies.values_list("item_id").annotate(first=Min("rulings__created")))
    votes = Vote.objects.filter(task__query=query, task__item_id__in=ruled).select_related("task")

    standing: dict[int, Vote] = {}
    for vote in sorted(votes, key=lambda vote: vote.id):
        old, when = standing.get(vote.task_id), ruled_at[vote.task.item_id]
        could_know = old and old.verdict in (Verdict.YES, Verdict.NO) and when and vote.created > when
        if not (could_know or vote.task.set_aside) and (old is None or vote.seq > old.seq):
            standing[vote.task_id] = vote

    counted: dict[int, list[Counted]] = {item: [] for item in ruled}
    for vote in standing.values():
        counted[vote.task.item_id].append(Counted(vote.task.person_id, vote.verdict, vote.task.is_gold))
    return counted
