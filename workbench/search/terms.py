"""Filters and context as the pages show them: a few words each."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from django.utils.formats import date_format
from django.utils.translation import gettext, pgettext

from retrieval.context.clues import range_in_words
from retrieval.wording import _
from workbench.reports.spans import span_in_words
from workbench.wording import translated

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
        words = pgettext("between terms", ", ").join(words for words, _rest in _parts(conditions))
        terms.append(Term(words, False, {"context": others}))
    return terms


def _parts(conditions: Json) -> Iterator[tuple[str, Json]]:
    """Each part in words, with the conditions that are left without it."""
    if conditions.get("start") or conditions.get("end"):
        yield _dates(conditions.get("start"), conditions.get("end")), _less(conditions, "start", "end")
    if zones := conditions.get("zones"):
        yield _any_of(zones), _less(conditions, "zones")
    if conditions.get("region"):
        yield gettext("the region on the map"), _less(conditions, "region")
    if said := conditions.get("words"):
        yield gettext("a caption says “%(words)s”") % {"words": said}, _less(conditions, "words")

    for column, values in conditions.get("attributes", {}).items():
        words = gettext("%(column)s is %(value)s") % {"column": column, "value": _any_of(values)}
        yield words, _less_column(conditions, "attributes", column)
    for column, ends in conditions.get("ranges", {}).items():
        words = translated(_("%(column)s %(range)s", column=column, range=range_in_words(*ends)))
        yield words, _less_column(conditions, "ranges", column)


def _dates(start: str | None, end: str | None) -> str:
    layout = pgettext("date format", "j M Y")
    return span_in_words(*(day and date_format(date.fromisoformat(day), layout) for day in (start, end)))


def _any_of(names: Sequence[str]) -> str:
    return pgettext("between names", " or ").join(names)


def _less(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def _less_column(conditions: Json, kind: str, column: str) -> Json:
    rest = _less(conditions[kind], column)
    return {**conditions, kind: rest} if rest else _less(conditions, kind)
