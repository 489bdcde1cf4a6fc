"""Reads a sentence's conditions from the fields of the page's form."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from retrieval.phrases import key_of
from retrieval.reports.glossaries import split_words
from retrieval.reports.periods import Clock
from retrieval.reports.sentences import Reader
from retrieval.wording import _
from workbench.errors import Refusal
from workbench.reports.models import Mention
from workbench.reports.templatetags import mentions as shown

MAX_TYPED = 2000


def changes_in(form: Mapping[str, Any], mentions: list[Mention], reader: Reader) -> Iterator[dict[str, Any]]:
    """In the shape that the API takes."""
    for mention in mentions:
        if f"start-{mention.id}" not in form:
            continue

        start, end, zones, rest = (form.get(f"{name}-{mention.id}", "") for name in ("start", "end", "zones", "with"))
        conditions = {**mention.conditions, "start": start or None, "end": end or None}
        if zones != shown.zones(mention.conditions):
            conditions["zones"] = _zones(zones, reader)
        if rest != shown.circumstances(mention.conditions):
            conditions |= _circumstances(rest, reader)
        yield {"id": mention.id, "dropped": f"use-{mention.id}" not in form, "conditions": conditions}


def _zones(text: str, reader: Reader) -> list[str]:
    zones: list[str] = []
    for name in _parts(text):
        named = [name] if name in reader.vocabulary.zones else reader.read(name, Clock()).setting.conditions.zones
        if not named:
            raise Refusal(_("There is no zone named %(name)s.", name=name))
        zones += named
    return zones


def _circumstances(text: str, reader: Reader) -> dict[str, Any]:
    """Takes "crop: maize, wheat; humidity: above 80", and what a report might say."""
    columns = {key_of(column): column for column in reader.vocabulary.attributes}
    attributes: dict[str, Any] = {}
    ranges: dict[str, Any] = {}
    for part in _parts(text):
        name, _colon, values = part.replace("：", ":").partition(":")
        found = reader.read(part, Clock()).setting.conditions
        if key_of(name) in columns and split_words(values):
            attributes[columns[key_of(name)]] = split_words(values)
        elif found.attributes or found.ranges:
            attributes |= {column: list(values) for column, values in found.attributes.items()}
            ranges |= {column: list(ends) for column, ends in found.ranges.items()}
        else:
            raise Refusal(
                _('"%(part)s" names no column of the tables. Write, say, "crop: maize; humidity: above 80".', part=part)
            )
    return {"attributes": attributes, "ranges": ranges}


def _parts(text: str) -> list[str]:
    if len(text) > MAX_TYPED:
        raise Refusal(_("A field takes at most %(most)s characters.", most=f"{MAX_TYPED:,}"))
    return [part.strip() for part in re.split("[;；]", text) if part.strip()]
