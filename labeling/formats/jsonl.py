"""JSON Lines: one object for each label. Every export has this file, as the record of where its labels came from."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import orjson

from labeling.formats.folders import Folder
from labeling.formats.samples import Sample, Snapshot
from labeling.formats.spools import batches

LABELS, CAPTIONS = "labels.jsonl", "captions.jsonl"
# Legal inside a JSON string, but `str.splitlines` and some editors would break the row there.
LINE_SEPARATORS = {chr(code).encode(): b"\\u%04x" % code for code in (0x85, 0x2028, 0x2029)}


def write_lines(rows: Iterable[dict[str, Any]], out: BinaryIO) -> None:
    for batch in batches(map(orjson.dumps, rows)):
        lines = b"\n".join([*batch, b""])
        if not lines.isascii():
            for separator, escaped in LINE_SEPARATORS.items():
                lines = lines.replace(separator, escaped)
        out.write(lines)


def write_array(rows: Iterable[Any], out: BinaryIO, *, is_ascii: bool = False) -> None:
    """A JSON list, with a line for each row. `is_ascii` is for loaders that open files in the system's code page."""
    out.write(b"[")
    for number, batch in enumerate(batches(map(as_ascii if is_ascii else orjson.dumps, rows))):
        out.write(b",\n" * bool(number) + b",\n".join(batch))
    out.write(b"]")


def as_ascii(value: Any) -> bytes:
    return json.dumps(value).encode()


def write_labels(samples: Iterable[Sample], folder: Folder) -> None:
    with folder.open(LABELS) as out:
        write_lines(_label_rows(samples), out)


def write_captions(snapshot: Snapshot, folder: Folder) -> None:
    with folder.open(CAPTIONS) as out:
        write_lines(_caption_rows(snapshot.samples()), out)


def _label_rows(samples: Iterable[Sample]) -> Iterator[dict[str, Any]]:
    for sample in samples:
        about = _about(sample)
        for query, match, source, confidence, is_imported, is_disputed in sample.labels:
            yield {
                "name": sample.name,
                "match": match,
                "source": source,
                "query": query.text,
                "query_id": query.id,
                "class_set": query.class_set,
                "confidence": confidence,
                "imported": is_imported,
                "disputed": is_disputed,
                **about,
            }


def _caption_rows(samples: Iterable[Sample]) -> Iterator[dict[str, Any]]:
    for sample in samples:
        for text, language, state, model, is_changed, author in sample.captions:
            said = {"caption": text, "language": language, "review_state": state, "author": author}
            yield {"name": sample.name, **said, "model": model or None, "durable_change": is_changed, **_about(sample)}


def _about(sample: Sample) -> dict[str, Any]:
    archive, path, sha256, window, taken = sample.origin
    return {
        "split": sample.split,
        "key": sample.key,
        "archive": archive,
        "path": path,
        "sha256": sha256,
        "window": window,
        "taken": taken,
        "footprint": sample.footprint,
        "field": sample.field,
        "before": sample.before and sample.before._asdict(),
    }
