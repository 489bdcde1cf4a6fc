"""Filters and context as the pages show them: a few words each."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from retrieval.context.clues import range_in_words

Json = Mapping[str, Any]


class Term(NamedTuple):
    words: str
    is_filter: bool
    removal: Json  # the change to a search that takes it out


def terms_of(filters: Json, context: Sequence[Json]) -> list[Term]:
    """A lone context gives a term for each of its parts, and several give one each."""
    terms = [Term(words, True, {"filters": rest}) for words, rest in _parts(filters)]
    if len(context) == 1:
        return terms + [Term(words, False, {"context": [rest] if rest else []}) for words, rest in _parts(context[0])]

    for conditions in context:
        others = [other for other in context if other is not conditions]
        terms.append(Term(", ".join(words for words, _ in _parts(conditions)), False, {"context": others}))
    return terms


def _parts(conditions: Json) -> Iterator[tuple[str, Json]]:
    """Each part in words, with the conditions that are left without it."""
    if conditions.get("start") or conditions.get("end"):
        yield _dates(conditions.get("start"), conditions.get("end")), _less(conditions, "start", "end")
    if zones := conditions.get("zones"):
        yield " or ".join(zones), _less(conditions, "zones")
    if conditions.get("region"):
        yield "the region on the map", _less(conditions, "region")

    for column, values in conditions.get("attributes", {}).items():
        yield f"{column} is {' or '.join(values)}", _less_column(conditions, "attributes", column)
    for column, ends in conditions.get("ranges", {}).items():
        yield f"{column} {range_in_words(*ends)}", _less_column(conditions, "ranges", column)


def _dates(start: str | None, end: str | None) -> str:
    first, last = (day and f"{date.fromisoformat(day):%d %b %Y}".lstrip("0") for day in (start, end))
    if not (first and last):
        return f"from {first}" if first else f"until {last}"
    return first if first == last else f"{first} to {last}"


def _less(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def _less_column(conditions: Json, kind: str, column: str) -> Json:
    rest = _less(conditions[kind], column)
    return {**conditions, kind: rest} if rest else _less(conditions, kind)
