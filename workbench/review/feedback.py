"""The rulings that went against a person's votes."""

from collections.abc import Collection

from django.db.models import Case, Exists, OuterRef, QuerySet, Value, When

from workbench.annotation.models import Task, Verdict
from workbench.projects.models import Person, Project
from workbench.review.models import Ruling
from workbench.review.rulings import standing_rulings


def rulings_against(project: Project, person: Person) -> QuerySet[Ruling]:
    """Each says whether it `is_new` to them. Of one decision in a class set, one ruling is listed."""
    queries = list(project.queries.filter(replaced_by=None).values_list("id", flat=True))

    against = _against(standing_rulings().filter(tally__query__in=queries, tally__ruling__isnull=False), person)
    its_head_too = _against(Ruling.objects.filter(id=OuterRef("follows")), person)
    found = against.filter(~Exists(its_head_too)).annotate(is_new=~_is_read_by(person))
    return found.select_related("expert", "tally__query", "tally__item__chip__scene", "follows__tally__query")


def new_rulings(project: Project, person: Person) -> QuerySet[Ruling]:
    return rulings_against(project, person).filter(~_is_read_by(person))


def mark_read(project: Project, person: Person, *, rulings: Collection[int]) -> None:
    ids = new_rulings(project, person).filter(id__in=rulings).values_list("id", flat=True)
    reader = Ruling.readers.through
    reader.objects.bulk_create([reader(ruling_id=ruling, person=person) for ruling in ids], ignore_conflicts=True)


def _is_read_by(person: Person) -> Exists:
    return Exists(Ruling.readers.through.objects.filter(ruling=OuterRef("id"), person=person))


def _against(rulings: QuerySet[Ruling], person: Person) -> QuerySet[Ruling]:
    opposite = Case(When(match=True, then=Value(Verdict.NO.value)), When(match=False, then=Value(Verdict.YES.value)))
    votes = Task.objects.filter(query=OuterRef("tally__query"), item=OuterRef("tally__item"), person=person)
    return rulings.annotate(verdict=opposite).filter(Exists(votes.filter(verdict=OuterRef("verdict"))))
