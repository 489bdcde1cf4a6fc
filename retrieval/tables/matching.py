"""Finds the file that each row of a table names, however the name was typed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from typing import NamedTuple

EXTENSION = re.compile(r"\.(jpe?g|png|webp|tiff?|jp2)$")
DEEPEST = 64  # folders in a name


class KnownFile(NamedTuple):
    id: int
    name: str  # as its items are named
    folder: str  # its archive's full path
    path: str  # inside that


@dataclass
class Matches:
    row_of: dict[int, int] = field(default_factory=dict)  # by file id
    several: dict[int, list[str]] = field(default_factory=dict)  # by row: two of the files that its name fits
    rivals: dict[int, int] = field(default_factory=dict)  # by row: another row that names the same file


def match_files(names: Sequence[str], files: Sequence[KnownFile]) -> Matches:
    """The closest fit counts: an item's very name, that in another spelling, a path's end, and then a longer path."""
    matches = Matches()
    waiting: dict[str, list[int]] = defaultdict(list)
    for row, name in enumerate(names):
        waiting[name].append(row)
    _assign(matches, waiting, {file.name: [file] for file in files if file.name in waiting})

    typed, waiting = waiting, defaultdict(list)
    for name, rows in typed.items():
        waiting[_plain(name)] += rows
    stems = set(map(_stem, waiting))
    files = [file for file in files if _stem(_plain(file.name)) in stems] if stems else []

    by_name = _index((spelling, file) for file in files for spelling in _spellings(_plain(file.name)))
    _assign(matches, waiting, by_name)

    depths = {name.count("/") + 1 for name in waiting}
    ends = ((end, file) for file in files for end in _ends(file, depths) if end in waiting)
    _assign(matches, waiting, _index(ends))

    by_path = _index((spelling, file) for file in files if waiting for spelling in _spellings(_plain(file.path)))
    by_path |= by_name
    longer = {name: next((by_path[end] for end in _tails(name) if end in by_path), []) for name in waiting}
    _assign(matches, waiting, longer, is_loose=True)
    return matches


def _assign(
    matches: Matches, waiting: dict[str, list[int]], fits: dict[str, list[KnownFile]], *, is_loose: bool = False
) -> None:
    """Takes the names that fit out of `waiting`. Of the rows that name one file, the last stands."""
    claims: dict[int, list[int]] = defaultdict(list)
    contested = set()
    for name in [name for name in waiting if fits.get(name)]:
        rows, (file, *others) = waiting.pop(name), fits[name]
        if others:
            matches.several |= dict.fromkeys(rows, nsmallest(2, (one.name for one in fits[name])))
        else:
            # Of north/a.jpg and south/a.jpg, neither can be told to be the project's a.jpg.
            contested |= {file.id} if is_loose and file.id in claims else set()
            claims[file.id] += rows

    for file_id, rows in claims.items():
        if file_id in contested and file_id not in matches.row_of:
            matches.rivals |= {row: rows[-1] if row != rows[-1] else rows[0] for row in rows}
        else:
            winner = matches.row_of.setdefault(file_id, max(rows))
            matches.rivals.update((row, winner) for row in rows if row != winner)


def _index(pairs: Iterator[tuple[str, KnownFile]]) -> dict[str, list[KnownFile]]:
    index: dict[str, list[KnownFile]] = defaultdict(list)
    for spelling, file in pairs:
        index[spelling].append(file)
    return index


def _plain(name: str) -> str:
    name = (name if name.isascii() else unicodedata.normalize("NFKC", name)).casefold().strip("\"' ")
    parts = name.replace("\\", "/").removeprefix("file:").split("/")
    return "/".join([part for part in parts if part not in ("", ".", "..")][-DEEPEST:])


def _stem(name: str) -> str:
    return EXTENSION.sub("", name.rpartition("/")[2])


def _spellings(name: str) -> set[str]:
    return {name, EXTENSION.sub("", name)}


def _ends(file: KnownFile, depths: set[int]) -> set[str]:
    parts = _plain(f"{file.folder}/{file.path}").split("/") if depths else []
    return {spelling for depth in depths for spelling in _spellings("/".join(parts[-depth:]))}


def _tails(name: str) -> Iterator[str]:
    while "/" in name:
        yield (name := name.partition("/")[2])
