"""Brings what queries held before they were a set under its rule. No label changes, and no answer is lost.

A person's yes becomes their no in each class that has no label for the item yet, and where they had not said yes or
no. A yes that was outvoted or ruled against implies nothing. Matches of two classes go to an expert.
"""

from collections import defaultdict
from collections.abc import Sequence

from retrieval.wording import _, verbatim
from workbench.annotation.double_matches import doubt_double_matches
from workbench.annotation.locks import locked
from workbench.annotation.models import ClassSet, Query, Tally, Task, Verdict
from workbench.annotation.rivals import UNDECIDED, cast_marks, overrule, sheets_of
from workbench.classes.members import classes_of
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.projects.models import Person

MERGE = "merge-classes"
BATCH = 200  # items in one transaction, for which votes wait


def merge(class_set: ClassSet) -> None:
    """At once if there is little to do, and otherwise as a job."""
    classes = classes_of(class_set)
    items = _liked_items(classes)
    if len(items) > BATCH:
        queue_job(project=class_set.project, kind=MERGE, subject=class_set.id, title=verbatim(class_set.name))
    else:
        _merge(classes, items)


def merge_step(job: Job, progress: Progress) -> bool:
    class_set = ClassSet.objects.get(id=job.subject)
    items = _liked_items(classes_of(class_set))

    for start in range(0, len(items), BATCH):
        progress.report(_("Carrying earlier answers over"), start, len(items))
        if classes := classes_of(class_set):  # It may be dissolved meanwhile.
            _merge(classes, items[start : start + BATCH])
    return True


def _liked_items(classes: Sequence[Query]) -> list[int]:
    tallies = Tally.objects.filter(query__in=classes).exclude(match=False).exclude(match=None, yes=0)
    return sorted(set(tallies.values_list("item_id", flat=True)))


def _merge(classes: Sequence[Query], items: Sequence[int]) -> None:
    with locked(classes[0]):
        tallies = Tally.objects.filter(query__in=classes, item_id__in=items).exclude(match=None)
        labels = {(tally.query_id, tally.item_id): tally.match for tally in tallies}

        liked: dict[Person, set[int]] = defaultdict(set)
        yeses = Task.objects.filter(query__in=classes, item_id__in=items, verdict=Verdict.YES, set_aside=False)
        for task in yeses.select_related("person"):
            if labels.get((task.query_id, task.item_id)) is not False:
                liked[task.person].add(task.item_id)

        for person, theirs in liked.items():
            tasks = (task for sheet in sheets_of(classes, person, theirs).values() for task in sheet)
            blank = [
                task for task in tasks if task.verdict in UNDECIDED and (task.query_id, task.item_id) not in labels
            ]
            cast_marks(classes, person, [overrule(task, Verdict.NO, 0) for task in blank])
        doubt_double_matches(classes[0], items)
