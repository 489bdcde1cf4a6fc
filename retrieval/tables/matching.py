"""Finds the file that each row of a table names, however the name was typed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

IMAGE_NAME = re.compile(r"\.(jpe?g|png|webp|tiff?|jp2)$", re.IGNORECASE)
IDLE_PARTS = re.compile(r"/(?:\.{0,2}/)+")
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


class _Index:
    """Files by a spelling of their names. Few spellings fit two, so only those get a list."""

    def __init__(self, spellings: Iterable[tuple[str, KnownFile]]) -> None:
        self.first: dict[str, KnownFile] = {}
        self.others: dict[str, list[KnownFile]] = defaultdict(list)
        for spelling, file in spellings:
            if self.first.setdefault(spelling, file) is not file:
                self.others[spelling].append(file)


def match_files(names: Sequence[str], files: Sequence[KnownFile]) -> Matches:
    """The closest fit counts: an item's very name, that in another spelling, a path's end, and then a longer path."""
    matches = Matches()
    waiting = _assign(matches, dict(enumerate(names)), _Index((file.name, file) for file in files), _whole)
    if not waiting:
        return matches

    waiting = {row: _plain(name) for row, name in waiting.items()}
    spell = partial(_spellings, bare_too=not all(map(IMAGE_NAME.search, waiting.values())))
    paths = [(_plain(file.path), file) for file in files]
    own_names = [(path if file.name == file.path else _plain(file.name), file) for path, file in paths]
    waiting = _assign(matches, waiting, _Index(spell(own_names)), _whole)

    wanted = set(waiting.values())
    ends = spell(_ends(paths, {name.count("/") + 1 for name in wanted}))
    waiting = _assign(matches, waiting, _Index(end for end in ends if end[0] in wanted), _whole)

    if waiting:
        unprefixed = [(path, file) for path, file in paths if file.name != file.path]
        _assign(matches, waiting, _Index(spell(own_names + unprefixed)), _tail)
    return matches


def _assign(
    matches: Matches, waiting: dict[int, str], index: _Index, fit: Callable[[str, _Index], str]
) -> dict[int, str]:
    """Returns the rows that fit no file. Of those that name one file, the last stands."""
    left, contested = {}, {}
    for row, name in reversed(waiting.items()):
        if (file := index.first.get(spelling := fit(name, index))) is None:
            left[row] = name
        elif others := index.others.get(spelling):
            matches.several[row] = sorted([file.name, others[0].name])
        elif (winner := matches.row_of.setdefault(file.id, row)) != row:
            matches.rivals[row] = winner
            # Of north/a.jpg and south/a.jpg, neither can be told to be the project's a.jpg.
            if fit is _tail and waiting.get(winner, name) != name:
                contested[file.id] = row

    for file_id, row in contested.items():
        matches.rivals[matches.row_of.pop(file_id)] = row
    return dict(reversed(left.items()))


def _whole(name: str, index: _Index) -> str:
    return name


def _tail(name: str, index: _Index) -> str:
    """The longest end of a path that names a file."""
    while name and name not in index.first:
        name = name.partition("/")[2]
    return name


def _plain(name: str) -> str:
    name = (name if name.isascii() else unicodedata.normalize("NFKC", name)).casefold().strip("\"' ")
    name = IDLE_PARTS.sub("/", "/" + name.replace("\\", "/").removeprefix("file:")).strip("/")
    return name if name.count("/") < DEEPEST else "/".join(name.split("/")[-DEEPEST:])


def _spellings(named: Iterable[tuple[str, KnownFile]], *, bare_too: bool) -> Iterator[tuple[str, KnownFile]]:
    for name, file in named:
        yield name, file
        if bare_too:
            yield IMAGE_NAME.sub("", name), file


def _ends(paths: Sequence[tuple[str, KnownFile]], depths: set[int]) -> Iterator[tuple[str, KnownFile]]:
    """The last parts of each file's full path, as many as each of `depths`."""
    folders = {folder: _plain(folder) for folder in {file.folder for _, file in paths}}
    for path, file in paths if depths else ():
        parts = f"{folders[file.folder]}/{path}".split("/")
        for depth in depths:
            yield "/".join(parts[-depth:]), file
