"""One decision on an item, stored as a vote in each class, and read back from those votes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from retrieval.wording import _
from workbench.annotation.double_matches import doubt_double_matches
from workbench.annotation.locks import locked
from workbench.annotation.models import ClassSet, Query, Task, Verdict
from workbench.annotation.rivals import Mark, Sheet, cast_marks, overrule, sheets_of
from workbench.annotation.votes import Ballot
from workbench.classes.members import MOST_CLASSES, classes_ever_of, lineages
from workbench.errors import Refusal
from workbench.projects.models import Person

# A decision's verdict is a class's number key, or one of these.
NONE = "none"
OTHER_VERDICTS = [NONE, Verdict.UNSURE.value, Verdict.UNUSABLE.value, Verdict.WITHDRAWN.value]
KEYS = [str(number) for number in range(1, MOST_CLASSES + 1)]


@dataclass(frozen=True)
class Decision:
    """As it stands. The verdict is empty if it was withdrawn, or if a class still lacks an answer."""

    task: Task
    verdict: str
    seq: int


def decide(*, class_set: ClassSet, person: Person, ballots: Sequence[Ballot]) -> list[Decision]:
    """All of them or none. As with votes, the highest seq stands, and among equals the first to arrive."""
    classes = classes_ever_of(class_set)
    if unknown := {ballot.verdict for ballot in ballots} & set(KEYS[len(classes) :]):
        raise Refusal(_("This class set has no class %(number)s.", number=min(unknown, key=int)))

    tasks = own_tasks(class_set, classes, person, {ballot.task for ballot in ballots})
    if missing := {ballot.task for ballot in ballots} - set(tasks):
        raise Refusal(_("Task %(task)s is not one of yours in this class set.", task=min(missing)), status=404)

    oldest = min(classes, key=lambda query: query.id)
    with locked(oldest):
        sheets = sheets_of(classes, person, {task.item_id for task in tasks.values()})
        marks = [mark for ballot in ballots for mark in _marks(sheets[tasks[ballot.task].item_id], ballot)]
        cast_marks(classes, person, marks)
        doubt_double_matches(oldest, sheets)
        return decisions_on(classes, person, list(tasks.values()))


def decisions_on(classes: Sequence[Query], person: Person, tasks: Sequence[Task]) -> list[Decision]:
    sheets = sheets_of(classes, person, [task.item_id for task in tasks])
    return [Decision(task, _verdict_of(sheets[task.item_id]), seq_of(sheets[task.item_id])) for task in tasks]


def own_tasks(class_set: ClassSet, classes: Sequence[Query], person: Person, ids: Collection[int]) -> dict[int, Task]:
    """Any of a person's tasks on an item stands for the item, even one whose query has been replaced since."""
    queries = {query for line in lineages(class_set.project_id, classes).values() for query in line}
    found = Task.objects.filter(id__in=ids).select_related("item")
    return {task.id: task for task in found if task.person_id == person.id and task.query_id in queries}


def answered_tasks(classes: Sequence[Query], person: Person, verdict: str = "") -> QuerySet[Task]:
    """One task for each item that the person has answered, in any way or with this verdict."""
    if verdict in KEYS[: len(classes)]:
        return classes[KEYS.index(verdict)].tasks.filter(person=person, verdict=Verdict.YES)

    answered = Task.objects.filter(query__in=classes, person=person).exclude(verdict="")
    on_the_item = answered.filter(item=OuterRef("item"))
    if verdict == NONE:
        answered = answered.filter(~Exists(on_the_item.exclude(verdict=Verdict.NO)))
    elif verdict:
        answered, on_the_item = answered.filter(verdict=verdict), on_the_item.filter(verdict=verdict)
    return answered.filter(~Exists(on_the_item.filter(query_id__lt=OuterRef("query_id"))))


def seq_of(sheet: Sheet) -> int:
    """A decision gives every class its seq. One that had votes of its own before may be ahead."""
    return min(task.seq for task in sheet)


def _verdict_of(sheet: Sheet) -> str:
    verdicts = [task.verdict for task in sheet]
    if Verdict.YES in verdicts:
        return KEYS[verdicts.index(Verdict.YES)]
    return next((verdict for verdict in (Verdict.UNUSABLE, "", Verdict.UNSURE) if verdict in verdicts), NONE)


def _marks(sheet: Sheet, ballot: Ballot) -> Iterator[Mark]:
    """The yes comes first. A decision that does not stand is recorded all the same."""
    chosen = sheet[KEYS.index(ballot.verdict)] if ballot.verdict in KEYS else None
    rest = Verdict.NO if chosen or ballot.verdict == NONE else ballot.verdict
    mark = overrule if ballot.seq > seq_of(sheet) else Mark

    if chosen:
        yield mark(chosen, Verdict.YES, ballot.seq)
    yield from (mark(task, rest, ballot.seq) for task in sheet if task is not chosen)
