"""Hides items that an expert has ruled on among a person's tasks, to see how they answer."""

import random

from django.db.models import Exists, OuterRef

from labeling.sampling import Reason
from workbench.annotation.judging import panel_for
from workbench.annotation.models import Tally, Task, Voter

SHARE_WHILE_UNPROVEN, USUAL_SHARE = 1 / 12, 1 / 100
NEWEST_RULINGS = 200


def with_gold(tasks: list[Task], voter: Voter) -> list[Task]:
    """The same number of tasks. Gold takes the places of the last, and is shuffled in among the rest."""
    query, person = voter.query, voter.person_id
    dice = random.Random(f"{query.id}:{person}:{query.revision}")
    share = USUAL_SHARE if panel_for(query).is_proven(person) else SHARE_WHILE_UNPROVEN
    count = sum(dice.random() < share for _ in tasks)
    if not count:
        return tasks

    newest = query.tallies.filter(ruling__isnull=False).order_by("-id").values_list("id", flat=True)[:NEWEST_RULINGS]
    unseen = (
        query.tallies.filter(id__in=list(newest), item__retired=False, item__unusable=False)
        .exclude(Exists(Task.objects.filter(query=query, item=OuterRef("item"), person_id=person)))
        .exclude(rulings__expert_id=person)
        .exclude(Exists(Tally.objects.filter(item=OuterRef("item"), guideline_example__isnull=False)))
    )
    items = sorted(unseen.values_list("item_id", flat=True))
    chosen = dice.sample(items, min(count, len(items)))

    mixed = tasks[: len(tasks) - len(chosen)]
    for item in chosen:
        mixed.insert(dice.randint(0, len(mixed)), Task(item_id=item, reason=Reason.SECOND_OPINION, is_gold=True))
    return mixed
