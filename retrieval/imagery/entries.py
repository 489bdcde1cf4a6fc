"""Which of an archive's files are imagery, and which of them make one scene."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from retrieval.imagery.files import suffix_of
from retrieval.imagery.products import defining_files, group_band_files, is_metadata
from retrieval.imagery.sentinel import product_folder, without_by_products
from retrieval.imagery.world_files import NO_PRJ, is_side_file, side_files, world_file
from retrieval.wording import _

READABLE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".jp2"})
# Listed as skipped, so that nobody takes them for ingested. Any other file is not imagery, and is passed over.
OTHER_SUFFIXES = frozenset(
    {".avif", ".bmp", ".dng", ".gif", ".heic", ".heif", ".j2k", ".jxl", ".zip"}
    | {".asc", ".ecw", ".hdf", ".img", ".nc", ".nitf", ".ntf", ".sid", ".vrt"}
)
FORMAT_NAMES = _("JPEG, PNG, WebP, TIFF or JPEG 2000")
MAX_PATH_BYTES = 1000
JSON_SUFFIXES = frozenset({".json", ".geojson"})


@dataclass(frozen=True)
class Entry:
    path: str
    stamp: str = ""  # differs when the content may have changed
    problem: str = ""
    parts: tuple[str, ...] = ()  # all its files, if it has several; `path` may then be only its name
    stac: dict[str, Any] = field(default_factory=dict)  # its `Description`


def as_scenes(files: Iterable[Entry]) -> Iterator[Entry]:
    """The entries with the files of each product made into one, and each image joined by its world file."""
    for _name, folder in groupby(files, lambda entry: product_folder(entry.path)):
        yield from _scenes_of_a_folder({entry.path: entry for entry in folder})


def _scenes_of_a_folder(files: dict[str, Entry]) -> Iterator[Entry]:
    paths = without_by_products(files)
    products = group_band_files(path for path in paths if not files[path].problem)
    beside = {path.lower(): path for path in paths if is_side_file(path) and not files[path].problem}

    def joined(name: str, parts: list[str]) -> Entry:
        return Entry(name, " ".join(files[part].stamp for part in parts), parts=tuple(parts))

    for name, parts in products.items():
        yield joined(name, parts + side_files(defining_files(parts)[0], beside))

    in_products = {part for parts in products.values() for part in parts}
    for path in paths:
        if path in in_products or is_metadata(path) or is_side_file(path):
            continue

        world = world_file(path, beside) if beside and not files[path].problem else None
        placing = side_files(path, beside) if world else []
        yield joined(path, [path, *placing]) if placing else files[path]
        if world and not placing:
            yield Entry(world, problem=NO_PRJ, parts=(path,))


def checked_entry(path: str, stamp: str = "", problem: str = "") -> Entry:
    raw = os.fsencode(path)
    printable = raw[:MAX_PATH_BYTES].decode("utf-8", "backslashreplace").replace("\0", "")
    if len(raw) > MAX_PATH_BYTES:
        problem = _("The path is longer than %(most)s bytes.", most=MAX_PATH_BYTES)
    elif printable != path:
        problem = _("The name is not valid UTF-8. Rename the file.")
    elif not problem and (suffix := suffix_of(path)) in OTHER_SUFFIXES:
        problem = _("A zip is read only when it is added by itself.") if suffix == ".zip" else _other_format(suffix)
    return Entry(printable, stamp, problem)


def storable(text: str, most_bytes: int = MAX_PATH_BYTES) -> str:
    """Less what a database cannot hold, though JSON can."""
    return text.encode(errors="ignore")[:most_bytes].decode(errors="ignore").replace("\0", "")


def _other_format(suffix: str) -> str:
    return _("%(kind)s files cannot be read. Save it as JPEG, PNG, WebP or TIFF.", kind=suffix[1:].upper())


def is_hidden(name: str) -> bool:
    return name != ".." and (name.startswith(".") or name in {"__MACOSX", "@eaDir", "$RECYCLE.BIN"})


def is_imagery(name: str) -> bool:
    """An image, or a file that says when or where one was taken."""
    suffix = suffix_of(name)
    is_known = suffix in READABLE_SUFFIXES or suffix in OTHER_SUFFIXES or is_metadata(name) or is_side_file(name)
    return is_known and not is_hidden(name)


def is_json(name: str) -> bool:
    return suffix_of(name) in JSON_SUFFIXES and not is_hidden(name)
