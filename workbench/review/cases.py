"""What an expert should decide next, with all that it takes to decide."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any, NamedTuple

from workbench.annotation.models import Query, Tally, Task, Verdict
from workbench.classes.members import classes_of
from workbench.projects.models import Project
from workbench.review.context import Context, context_of
from workbench.review.disputes import Explained, explained, open_disputes, votes_on
from workbench.review.doubting import bring_up_to_date
from workbench.review.examples import examples_of
from workbench.review.flags import open_flags
from workbench.review.models import Flag, GuidelineExample, Scan
from workbench.review.precedents import Precedents, precedents_of

FLAG_WORTH = 1.0  # Someone has met what the guideline does not cover, and waits for the answer.


class Choice(NamedTuple):
    """One query that a case can be ruled in."""

    query: Query
    votes: list[Task]
    ruling: bool | None
    imported: Sequence[str] = ()  # verdicts


@dataclass(frozen=True)
class Case:
    """One item's disputes and flags in one query, or in all the queries of a class set."""

    about: Explained
    choices: list[Choice]
    flags: list[Flag]
    examples: list[GuidelineExample]
    precedents: Precedents
    context: Context

    @property
    def tally(self) -> Tally:
        return self.about.tally


class Docket(NamedTuple):
    cases: list[Case]
    # How many cases are open. The flags are those on items that are not in dispute.
    disputes: int
    flags: int


class _Open(NamedTuple):
    tally: int
    item: int
    query: int
    class_set: int | None
    is_retired: bool
    is_unusable: bool

    @property
    def case(self) -> tuple[int, int | None, int | None]:
        return self.item, self.class_set, None if self.class_set else self.query


def next_cases(
    project: Project, *, count: int, show: str = "disputes", query: int | None = None, without: Collection[int] = ()
) -> Docket:
    """The most instructive first. `without` has tallies whose cases were skipped, or are being decided."""
    bring_up_to_date(project)
    flagged = set(open_flags(project).values_list("tally_id", flat=True))
    worths = _worths(project, flagged)

    columns = ("id", "item_id", "query_id", "query__class_set_id", "item__retired", "item__unusable")
    disputed = _by_case(open_disputes(project).values_list(*columns), worths, query)
    apart = _by_case(Tally.objects.filter(id__in=flagged).values_list(*columns), worths, query)
    apart = {case: tally for case, tally in apart.items() if case not in disputed}

    passed = {_Open(*row).case for row in Tally.objects.filter(id__in=without).values_list(*columns)}
    chosen = [tally for case, tally in (apart if show == "flags" else disputed).items() if case not in passed][:count]
    return Docket(_cases(project, chosen), len(disputed), len(apart))


def _worths(project: Project, flagged: Collection[int]) -> dict[int, float]:
    worths: dict[int, float] = defaultdict(float)
    for pairs in Scan.objects.filter(query__project=project).values_list("worths", flat=True):
        worths.update(pairs)
    for tally in flagged:
        worths[tally] += FLAG_WORTH
    return worths


def _by_case(rows: Iterable[tuple[Any, ...]], worths: dict[int, float], query: int | None) -> dict[Hashable, int]:
    """Each case with its worthiest tally, in order. Images that are out of use come last."""
    found = [one for one in starmap(_Open, rows) if query in (None, one.query)]
    found.sort(key=lambda one: (one.is_retired or one.is_unusable, -worths[one.tally], one.tally))

    cases: dict[Hashable, int] = {}
    for one in found:
        cases.setdefault(one.case, one.tally)
    return cases


def _cases(project: Project, ids: Sequence[int]) -> list[Case]:
    found = Tally.objects.select_related("query__project__vector_set", "query__class_set", "item__chip__scene").in_bulk(
        ids
    )
    tallies = [found[tally] for tally in ids]
    precedents, contexts = precedents_of(tallies), context_of(project, [tally.item_id for tally in tallies])

    queries = {tally.query for tally in tallies}
    classes = {query: classes_of(query.class_set) if query.class_set else [query] for query in queries}
    examples = {query: list(examples_of(query)) for query in queries}
    items = {tally.item_id for tally in tallies}
    choices = _choices({query for some in classes.values() for query in some}, items)
    flags = list(open_flags(project).filter(tally__item__in=items).order_by("id"))

    cases = []
    for about in explained(tallies):
        tally, among = about.tally, classes[about.tally.query]
        its_choices = [choices.get((query.id, tally.item_id), Choice(query, [], None)) for query in among]
        its_flags = [flag for flag in flags if flag.tally.item_id == tally.item_id and flag.tally.query in among]
        known = precedents[tally.id], contexts[tally.item_id]
        cases.append(Case(about, its_choices, its_flags, examples[tally.query], *known))
    return cases


def _choices(queries: Collection[Query], items: Collection[int]) -> dict[tuple[int, int], Choice]:
    """By query id and item id."""
    tallies = list(Tally.objects.filter(query__in=queries, item__in=items).select_related("query"))
    votes = votes_on(tallies)
    return {
        (one.query_id, one.item_id): Choice(
            one.query, votes[one.id], one.ruling, [Verdict.YES if match else Verdict.NO for match in one.imported]
        )
        for one in tallies
    }
