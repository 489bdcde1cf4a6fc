"""The people in an export: their names or pseudonyms, their votes and their rulings."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, F, Q

from labeling.formats.folders import Folder
from labeling.formats.jsonl import write_lines
from labeling.formats.spools import ROWS_AT_ONCE
from workbench.annotation.models import Vote
from workbench.exports.choices import Selection
from workbench.projects.models import Person
from workbench.review.models import Ruling

COUNTS = ExpressionWrapper(Q(seq=F("task__seq"), verdict=F("task__verdict"), task__set_aside=False), BooleanField())

Names = Mapping[int, str]


def names_in(selection: Selection) -> Names:
    names = dict(Person.objects.values_list("id", "name"))
    return names if selection.choices.real_names else {one: selection.project.pseudonym_of(one) for one in names}


def write_votes(selection: Selection, names: Names, folder: Folder) -> None:
    """All of the chosen queries', whatever became of their items. Call it inside `one_moment`."""
    queries = dict(selection.queries.values_list("id", "text"))
    with folder.open("votes.jsonl") as out:
        write_lines(_votes(queries, names), out)
    with folder.open("rulings.jsonl") as out:
        write_lines(_rulings(queries, names), out)


def _votes(queries: Mapping[int, str], names: Names) -> Iterator[dict[str, Any]]:
    votes = Vote.objects.filter(task__query__in=queries).order_by("id")
    columns = ("task__item__name", "task__query", "task__person", "verdict", COUNTS, "created")
    for name, query, person, verdict, is_counted, time in votes.values_list(*columns).iterator(ROWS_AT_ONCE):
        about = {"name": name, "query": queries[query], "query_id": query}
        yield {**about, "annotator": names[person], "verdict": verdict, "counts": is_counted, "time": time}


def _rulings(queries: Mapping[int, str], names: Names) -> Iterator[dict[str, Any]]:
    rulings = Ruling.objects.filter(tally__query__in=queries).order_by("id")
    columns = ("tally__item__name", "tally__query", "expert", "match", "created")
    for name, query, person, match, time in rulings.values_list(*columns).iterator(ROWS_AT_ONCE):
        about = {"name": name, "query": queries[query], "query_id": query}
        yield {**about, "expert": names[person], "match": match, "time": time}
