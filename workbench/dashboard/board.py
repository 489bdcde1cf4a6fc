"""All that the dashboard shows, for its page, its API and its tables."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from django.db.models import Count, Q

from labeling.stopping import Step
from workbench.annotation.models import Query
from workbench.annotation.records import Record, Standing, expected_errors, records_of
from workbench.audits.lookup import Outlook, audits_of, outlook_of
from workbench.audits.readings import Reading, reading_of
from workbench.dashboard.decisions import decisions_in
from workbench.dashboard.keeping import until_changed
from workbench.dashboard.tallying import Totals, totals_of
from workbench.projects.models import Person, Project
from workbench.review.disputes import open_disputes
from workbench.teaching.lookup import model_labels

STOPPING = (Step.STOP, Step.STOP_IF_COSTLY, Step.STOP_OR_AUDIT_MORE)
AUDITING = (Step.AUDIT, Step.AUDIT_AGAIN)


@dataclass(frozen=True)
class QueryRow:
    query: Query
    totals: Totals
    outlook: Outlook
    model_labels: int
    expected_errors: float | None
    disputes: int
    audit: Reading | None  # of the one under way


@dataclass(frozen=True)
class PersonRow:
    record: Record
    days: Counter[date]

    @property
    def decisions(self) -> int:
        return self.days.total()

    @property
    def decisions_a_day(self) -> float:
        """On the days on which they worked."""
        return self.decisions / max(len(self.days), 1)


@dataclass(frozen=True)
class Day:
    day: date
    person: str
    decisions: int


@dataclass(frozen=True)
class Disputes:
    query: Query
    cause: str
    count: int


@dataclass(frozen=True)
class Board:
    queries: list[QueryRow]
    people: list[PersonRow]
    disputes: list[Disputes]
    members: set[int]  # by person id

    @property
    def days(self) -> list[Day]:
        days = (Day(day, row.record.person.name, count) for row in self.people for day, count in row.days.items())
        return sorted(days, key=lambda one: one.day)

    @property
    def to_retrain(self) -> list[Record]:
        present = (row.record for row in self.people if row.record.person.id in self.members)
        return [record for record in present if record.standing in (Standing.RETRAIN, Standing.DISTRUSTED)]

    @property
    def to_stop(self) -> list[Query]:
        """A class set is closed as one, so a class waits for the rest of its set."""
        unfinished = {row.query.class_set_id for row in self.queries if row.outlook.step not in STOPPING} - {None}
        return [query for query in self._advised(STOPPING) if query.class_set_id not in unfinished]

    @property
    def to_audit(self) -> list[Query]:
        return self._advised(AUDITING)

    def _advised(self, steps: tuple[Step, ...]) -> list[Query]:
        return [
            row.query for row in self.queries if row.outlook.step in steps and row.query.state != Query.State.CLOSED
        ]


def board_of(project: Project) -> Board:
    in_use = project.queries.filter(replaced_by=None).select_related("class_set").order_by("rank", "id")
    queries = sorted(in_use, key=lambda query: query.state == Query.State.CLOSED)
    disputes, days = _disputes(project, queries), decisions_in(queries)

    return Board(
        queries=[_row(query, sum(one.count for one in disputes if one.query == query)) for query in queries],
        people=[PersonRow(record, days[record.person.id]) for record in records_of(project)],
        disputes=disputes,
        members=set(
            Person.objects.filter(Q(memberships__project=project) | Q(is_owner=True)).values_list("id", flat=True)
        ),
    )


def _row(query: Query, disputes: int) -> QueryRow:
    by_model = model_labels(query).count() if query.goal == Query.Goal.TEACH else 0
    errors = until_changed("errors", [query], lambda: expected_errors(query))
    outlook = outlook_of(query)
    under_way = audits_of(query)[0] if outlook.step == Step.FINISH_AUDIT else None
    reading = reading_of(under_way) if under_way else None
    return QueryRow(query, totals_of(query), outlook, by_model, errors, disputes, reading)


def _disputes(project: Project, queries: list[Query]) -> list[Disputes]:
    by_id = {query.id: query for query in queries}
    rows = open_disputes(project).filter(query__in=queries).values_list("query", "cause").annotate(count=Count("id"))
    return [Disputes(by_id[query], cause, count) for query, cause, count in rows.order_by("query", "cause")]
