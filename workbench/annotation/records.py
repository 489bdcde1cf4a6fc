"""How well each person labels, over all of a project's queries."""

from dataclasses import dataclass

import numpy as np
from django.db import models
from django.db.models import Q, QuerySet, Sum
from django.utils.translation import gettext_lazy as _

from labeling.panels import NEW_UNTIL, is_guessing
from labeling.reliability import ANYONE, Skills, compared, empty_records
from workbench.annotation.models import Assessment, Label, Query, Voter
from workbench.projects.models import Person, Project

RETRAIN_BELOW, SURE_OF_IT = 0.85, 0.8


class Standing(models.TextChoices):
    NEW = "new", _("Too few votes compared")
    GOOD = "good", _("Good")
    RETRAIN = "retrain", _("Needs training")
    DISTRUSTED = "distrusted", _("No better than guessing")


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Record:
    person: Person
    standing: Standing
    compared: int
    is_set_aside: bool
    # The share of matches and of other items that they get right, and the mean of the two.
    on_matches: float | None = None
    on_others: float | None = None
    accuracy: Interval | None = None


def records_of(project: Project) -> list[Record]:
    """Everyone who has been given work, by name."""
    voters = Voter.objects.filter(query__project=project)
    people = list(Person.objects.filter(id__in=voters.values("person")).order_by("name"))
    records = summed_records(voters, [person.id for person in people])

    set_aside = set(project.set_aside.values_list("person_id", flat=True))
    return [
        _record(person, Skills(records[row : row + 1], ANYONE), is_set_aside=person.id in set_aside)
        for row, person in enumerate(people)
    ]


def summed_records(voters: QuerySet[Voter], people: list[int]) -> np.ndarray:
    """A row for each of the people, by id."""
    records, rows = empty_records(len(people)), {person: row for row, person in enumerate(people)}
    for person, record in voters.filter(person_id__in=people, record__isnull=False).values_list("person_id", "record"):
        records[rows[person]] += record
    return records


def expected_errors(query: Query) -> float | None:
    """About how many labels are wrong, going by the votes. None until people have been compared."""
    if not Assessment.objects.filter(query=query).exists():
        return None
    return Label.objects.filter(query=query).aggregate(errors=Sum("risk", filter=Q(ruling=None), default=0))["errors"]


def _record(person: Person, skills: Skills, *, is_set_aside: bool) -> Record:
    count = int(compared(skills.records)[0])
    if count < NEW_UNTIL:
        return Record(person, Standing.NEW, count, is_set_aside)

    standing = Standing.GOOD
    if is_guessing(skills)[0]:
        standing = Standing.DISTRUSTED
    elif skills.chance_below(RETRAIN_BELOW)[0] >= SURE_OF_IT:
        standing = Standing.RETRAIN

    on_matches, on_others = float(skills.on_matches[0]), float(skills.on_others[0])
    low, high = (float(skills.accuracy_at(quantile)[0]) for quantile in (0.025, 0.975))
    accuracy = Interval((on_matches + on_others) / 2, low, high)
    return Record(person, standing, count, is_set_aside, on_matches, on_others, accuracy)
