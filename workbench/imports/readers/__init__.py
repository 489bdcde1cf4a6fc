"""Hands a file to the reader for what is in it."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from labeling.formats.jsonl import CAPTIONS, LABELS
from retrieval.errors import InputError
from retrieval.imagery.archives import open_archive
from retrieval.tables.decoding import decode
from retrieval.tables.formats import JSON, check_bytes, read_files
from retrieval.tables.json_tables import json_values
from retrieval.wording import _
from workbench.imports.readers.caption_files import read_caption_json, read_coco
from workbench.imports.readers.folders import read_folders
from workbench.imports.readers.label_studio import is_task, read_label_studio
from workbench.imports.readers.own import is_own, new_reading, read_own
from workbench.imports.readers.readings import Options, Reading
from workbench.imports.readers.tables import read_labels

MAX_JSON_BYTES = 2**30
LONGEST_LINE = 2**24


def read(paths: Sequence[Path], options: Options, *, of_pairs: bool) -> Reading:
    """`paths` has one file or folder, or the files of a Shapefile."""
    path = paths[0]
    if len(paths) == 1 and (path.is_dir() or path.suffix.lower() == ".zip"):
        names = _names_in(path)
        # A zip may hold the export's folder, and not only its files.
        if len(found := [name for name in names if name.split("/")[:2][-1] == LABELS]) == 1:
            own = (found[0].removesuffix(LABELS) + name for name in (LABELS, CAPTIONS))
            return _read_export(path, [name for name in own if name in names])
        if path.is_dir() or not any(name.lower().endswith(".shp") for name in names):
            return read_folders(path, options, of_pairs=of_pairs)

    if len(paths) == 1 and path.suffix.lower() in JSON and (reading := _read_json(path, options)):
        return reading
    check_bytes(sum(one.stat().st_size for one in paths))
    return read_labels(read_files({one.name: one.read_bytes() for one in paths}, sheet=options.sheet), options)


def _names_in(path: Path) -> list[str]:
    if path.is_dir():
        return [name for name in (LABELS, CAPTIONS) if (path / name).is_file()]
    open_archive(path)  # which names the cause, if it is damaged
    with ZipFile(path) as archive:
        return archive.namelist()


def _read_export(path: Path, names: Sequence[str]) -> Reading:
    reading, contents = new_reading(), open_archive(path)
    for name in names:
        with contents.stream(name) as file:
            read_own(_lines(file), reading)
    return reading


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.readline, LONGEST_LINE), b"")


def _read_json(path: Path, options: Options) -> Reading | None:
    """None if it is a table."""
    with path.open("rb") as file:
        if is_own(first := file.readline(LONGEST_LINE)):
            return read_own(chain([first], _lines(file)), new_reading())

    if path.stat().st_size > MAX_JSON_BYTES:
        raise InputError(_("A JSON file is at most %(most)s GB. Export it in parts.", most=MAX_JSON_BYTES >> 30))
    try:
        return _read_values(decode(path.read_bytes())[0].strip(), path.name, options)
    except RecursionError:
        raise InputError(_("The JSON is nested too deeply.")) from None


def _read_values(text: str, file_name: str, options: Options) -> Reading | None:
    """A list is read a value at a time, since all its tasks as objects would take ten times the file's size."""
    is_list = text.startswith("[") and text.endswith("]")
    values: Iterator[Any] = (value for _line, value in json_values(text[1:-1] if is_list else text))
    first: Any = next(values, None)
    keys = {key.strip().lower() for key in first} if isinstance(first, dict) else set()

    if is_task(first):
        return read_label_studio(chain([first], values), options)
    if "sentences" in keys:
        return read_caption_json([first, *values])
    if "images" in keys and not is_list:
        return read_coco(first, file_name) if "annotations" in keys else read_caption_json(first)
    return None
