"""Which files make pairs by their folders, and what dates their names give."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from itertools import product
from posixpath import basename, dirname, splitext

FOLDER_NAMES = (("before", "after"), ("a", "b"))
LEAST_SHARE = 1 / 3  # of an archive's files. The rest may be masks, as in LEVIR-CD

YEAR = r"(?<!\d)((?:19|20)\d\d)"
DATE_FORMS = (
    re.compile(rf"{YEAR}[-_./年]?(0[1-9]|1[0-2])[-_./月]?([0-3]\d)(?!\d)"),
    re.compile(rf"{YEAR}[-_./年](1[0-2]|0?[1-9])[-_./月]([0-3]?\d)(?!\d)"),
    re.compile(rf"{YEAR}(?:[-.年](0[1-9]|1[0-2])|年([1-9]))(?!\d)"),
    re.compile(rf"{YEAR}(?!\d)"),
)


def couples_in(paths: Iterable[str]) -> dict[str, tuple[str, str]]:
    """By the name that they share, the earlier and the later file. Letter case and the kind of image may differ."""
    groups: dict[tuple[int, str], tuple[dict[str, str], dict[str, str]]] = defaultdict(lambda: ({}, {}))
    for path in paths:
        if found := _side_of(path):
            family, side, name = found
            groups[family, splitext(name)[0].casefold()][side][name] = path

    couples = {}
    for befores, afters in groups.values():
        for name, after in afters.items():
            is_lone = len(befores) == len(afters) == 1
            if before := next(iter(befores.values())) if is_lone else befores.get(name):
                couples[name] = before, after
    return couples


def is_side(folder: str) -> bool:
    return any(folder.casefold() in names for names in FOLDER_NAMES)


def is_set_of_pairs(paths: Collection[str]) -> bool:
    """A/ and B/ beside a C/ with the same names are classes, and not dates."""
    couples, known = couples_in(paths), set(paths)
    if not couples or sum(bool(_side_of(path)) for path in paths) < LEAST_SHARE * len(paths):
        return False

    thirds = (re.sub(r"(?<![^/])[bB](?=/)", lambda b: chr(ord(b[0]) + 1), after) for _, after in couples.values())
    return not any(third in known and not _side_of(third) for third in thirds)


def date_in(path: str) -> str:
    """As much of an ISO date as the path gives, such as "2019" or "2019-06-01".

    The file's own name counts first, unless it has only a number like a year, which may be a tile's.
    """
    own, folders = basename(path), dirname(path)
    *fuller, bare_year = DATE_FORMS
    dated = "/".join(folder for folder in folders.split("/") if re.fullmatch(r"[\d_.年月日-]+", folder))
    for text, form in (
        *product([own], fuller),
        *product([dated], DATE_FORMS),
        (own, bare_year),
        *product([folders], DATE_FORMS),
    ):
        for found in reversed(form.findall(text)):
            when = found if isinstance(found, str) else "-".join(part.zfill(2) for part in found if part)
            if (first_day(when) or date.max) <= date.today():
                return when
    return ""


def date_named(path: str, archive: str) -> str:
    """By a file's path, or else by the name of the folder that was ingested."""
    return date_in(path) or date_in(basename(archive))


def turn_of(path: str) -> int:
    """Its place in a shuffled order, in which the two files of a pair are neighbours."""
    _family, side, name = _side_of(path) or (0, 0, path)
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7]) + side


def first_day(when: str) -> date | None:
    try:
        return date.fromisoformat(f"{when}-01-01"[:10])
    except ValueError:
        return None


def _side_of(path: str) -> tuple[int, int, str] | None:
    """Which of `FOLDER_NAMES` it lies under, on which side, and its path less that folder."""
    parts = path.split("/")
    for family, names in enumerate(FOLDER_NAMES):
        for position in reversed(range(len(parts) - 1)):
            if (folder := parts[position].casefold()) in names:
                return family, names.index(folder), "/".join(parts[:position] + parts[position + 1 :])
    return None
