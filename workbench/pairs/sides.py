"""The chips that pairs are made of, with their ground and dates."""

from collections.abc import Hashable
from typing import NamedTuple

from django.db.models import QuerySet

from retrieval.change.folders import date_named
from workbench.catalog.models import File, Item, VectorSet
from workbench.tables import lookup as tables


class Side(NamedTuple):
    item: int
    chip: int
    file: int
    row: int  # in the vector file
    file_name: str
    suffix: str  # what its name has after the file's
    spot: Hashable  # alike for the matching chips of two files
    place: str  # alike for all dates of its ground, if it is on a lattice of cells
    date: str
    is_date_stated: bool  # and not taken from a name


def sides_of(vector_set: VectorSet, items: QuerySet[Item]) -> list[Side]:
    """Of those that are not retired."""
    live = items.filter(retired=False, chip__vectors__vector_set=vector_set)
    files = File.objects.filter(id__in=live.values("file_id"))
    names = {
        file: (prefix or "", path, archive, windows)
        for file, prefix, path, archive, windows in files.values_list(
            "id", "archive__prefix", "path", "archive__path", "windows"
        )
    }
    aligned = files.filter(alignment__isnull=False).only("alignment")
    lattices = {file.id: lattice for file in aligned if (lattice := file.lattice) and lattice.cell}
    lattice_names = {file: (lattice.name, lattice.digest) for file, lattice in lattices.items()}

    said = tables.file_records(vector_set.project_id, [(file, *name[:2]) for file, name in names.items()])
    named = {file: date_named(path, archive) for file, (_, path, archive, _) in names.items()}

    window = [f"chip__{name}" for name in ("x", "y", "width", "height", "field", "outline", "lattice")]
    rows = live.order_by("id").values_list(
        "id", "chip_id", "file_id", "chip__vectors__row", "chip__scene__taken", *window
    )

    sides = []
    for item, chip, file, row, taken, x, y, width, height, field, outline, lattice in rows.iterator():
        if file not in names:  # It came while these were being read.
            continue

        prefix, path, _archive, windows = names[file]
        suffix = f"#{x},{y}@{field}" if field else f"#{x},{y}" if windows > 1 else ""
        spot = outline or ((x, y, width, height) if windows > 1 else None)

        place = ""
        if file in lattices and lattice_names[file][1] == lattice:
            corner = lattices[file].window
            place = f"{lattice_names[file][0]} {outline or (corner.x + x, corner.y + y)}"

        day = taken.date() if taken else said[file].day if file in said else None
        date = day.isoformat() if day else named[file]
        sides.append(Side(item, chip, file, row, prefix + path, suffix, spot, place, date, bool(day)))
    return sides
