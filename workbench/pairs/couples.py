"""The files that make pairs by their folders, or because a table says so."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from retrieval.change.folders import couples_in, is_side
from retrieval.tables.matching import match_files
from workbench.catalog.listing import GONE
from workbench.pairs.models import Listed
from workbench.projects.models import Project
from workbench.tables.lookup import known_files

BETWEEN = ".."  # the names of two files that share none


class Couple(NamedTuple):
    name: str
    before: int  # a file's id
    after: int


def couples_of(project: Project) -> list[Couple]:
    couples: dict[str, Couple] = {}
    seen = set()
    for couple, folder in (*_by_folders(project), *_by_table(project)):
        if (couple.before, couple.after) not in seen:
            seen.add((couple.before, couple.after))
            name = next(name for name in _names(couple.name, folder) if name not in couples)
            couples[name] = couple._replace(name=name)
    return list(couples.values())


def unmatched_rows(project: Project) -> list[Listed]:
    """Those that name a file which the project lacks, or whose name fits several."""
    rows = list(project.listed_pairs.order_by("line"))
    files = _files_named(project, rows)
    return [row for row in rows if not (row.before in files and row.after in files)]


def _by_folders(project: Project) -> Iterator[tuple[Couple, str]]:
    halves: dict[Path, dict[str, int]] = defaultdict(dict)
    for archive in project.archives.order_by("id"):
        ids, folder = dict(archive.files.exclude(problem=GONE).values_list("path", "id")), archive.location.name
        for name, (before, after) in couples_in(ids).items():
            yield Couple(f"{archive.prefix or ''}{name}", ids[before], ids[after]), folder
        if is_side(folder):
            halves[archive.location.parent] |= {f"{folder}/{path}": file for path, file in ids.items()}

    # before/ and after/ may each have been added by itself.
    for parent, ids in halves.items():
        for name, (before, after) in couples_in(ids).items():
            yield Couple(name, ids[before], ids[after]), parent.name


def _by_table(project: Project) -> Iterator[tuple[Couple, str]]:
    rows = list(project.listed_pairs.order_by("line"))
    files = _files_named(project, rows)
    for row in rows:
        if row.before in files and row.after in files:
            (before, before_name), (after, after_name) = files[row.before], files[row.after]
            yield Couple(row.name or f"{before_name}{BETWEEN}{after_name}", before, after), ""


def _files_named(project: Project, rows: Sequence[Listed]) -> dict[str, tuple[int, str]]:
    """By a name as it was typed, the file's id and its own name."""
    if not rows:
        return {}

    typed, known = (
        list(dict.fromkeys(name for row in rows for name in (row.before, row.after))),
        known_files(project.id, with_pairs=False),
    )
    matches, names = match_files(typed, known), {file.id: file.name for file in known}
    files = {position: file for file, position in matches.row_of.items()}
    files |= {position: files[rival] for position, rival in matches.rivals.items() if rival in files}
    return {typed[position]: (file, names[file]) for position, file in files.items()}


def _names(wish: str, folder: str) -> Iterator[str]:
    yield wish
    if folder:
        yield f"{folder}/{wish}"
    yield from (f"{wish} ({number})" for number in count(2))
