"""How a person's work on a class set is going."""

from collections import Counter
from dataclasses import dataclass

from labeling.stopping import dry_run, suggests_stopping
from workbench.annotation.models import ClassSet, Task, Verdict
from workbench.catalog.status import is_ingesting
from workbench.classes.members import classes_of
from workbench.projects.models import Person


@dataclass(frozen=True)
class ClassProgress:
    """A person's own counts. The team's would tell them how others had voted."""

    seen: int
    found: int
    by_class: list[int]
    dry_run: int
    suggests_stopping: bool
    is_ingesting: bool


def class_progress(*, class_set: ClassSet, person: Person) -> ClassProgress:
    classes = classes_of(class_set)
    yeses = Task.objects.filter(query__in=classes, person=person, verdict=Verdict.YES).values_list("item", "query")
    found, by_class = {item for item, _ in yeses}, Counter(query for _, query in yeses)

    # Every decision is in every class, and the oldest class has been there for all of them.
    oldest = sorted(query.id for query in classes)[:1]
    answered = Task.objects.filter(query__in=oldest, person=person).exclude(verdict="").order_by("-id")
    seen = dict(answered.values_list("item", "verdict"))
    run = dry_run(item in found for item, verdict in seen.items() if verdict != Verdict.UNUSABLE)

    is_growing = is_ingesting(class_set.project)
    counts = [by_class[query.id] for query in classes]
    may_stop = suggests_stopping(run) and not is_growing
    return ClassProgress(len(found | set(seen)), len(found), counts, run, may_stop, is_growing)
