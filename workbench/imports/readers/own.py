"""Reads our own labels.jsonl and captions.jsonl, a line at a time."""

import codecs
from collections.abc import Iterable
from typing import Any

import orjson

from labeling.consensus import Source
from retrieval.errors import InputError
from retrieval.training.splits import SPLIT_WORDS
from retrieval.wording import _
from workbench.imports.readers.readings import Reading, Said, Subject, Topic

MODELS = _("The model’s labels, which nobody has reviewed")
DECISIONS = {True: True, False: False, None: None}
SOURCES = {source.value: source for source in Source}


def is_own(first_line: bytes) -> bool:
    try:
        row = orjson.loads(first_line.removeprefix(codecs.BOM_UTF8))
    except ValueError:
        return False
    return (
        isinstance(row, dict) and {"name", "sha256", "window"} <= row.keys() and bool({"match", "caption"} & row.keys())
    )


def new_reading() -> Reading:
    return Reading(_("A Terrasift export"), is_whole=True)


def read_own(lines: Iterable[bytes], reading: Reading) -> Reading:
    for number, line in enumerate(lines, start=1):
        try:
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                _read_row(orjson.loads(line), reading)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            cause = repr(error)[:200]
            raise InputError(
                _("Line %(line)s is not as Terrasift wrote it: %(cause)s", line=number, cause=cause)
            ) from None
    return reading


def _read_row(row: dict[str, Any], reading: Reading) -> None:
    earlier = (row.get("before") or {}).get("sha256")
    subject = Subject((_text(row["name"]),), (row["sha256"], *row["window"], row.get("field") or "", earlier))
    number = reading.number_of(subject)
    if row.get("split"):
        reading.splits[number] = SPLIT_WORDS[row["split"]]

    if "caption" in row:
        marks = {"model": _text(row.get("model") or ""), "is_changed": DECISIONS[row.get("durable_change")]}
        reading.describe(subject, _text(row["caption"]), is_reviewed=row.get("review_state") != "waiting", **marks)
    elif (source := SOURCES[row["source"]]) == Source.MODEL:
        reading.passed_over[MODELS] += 1
    else:
        topic = Topic(_text(row["query"]), _text(row.get("class_set") or ""), int(row.get("query_id") or 0))
        confidence = None if row.get("confidence") is None else min(max(float(row["confidence"]), 0), 1)
        reading.say(topic, Said(number, {True: True, False: False}[row["match"]], source, confidence))


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value} is no text")
    return value
