"""Checks the catalog's rows against the source files and the vector files."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from retrieval.errors import InputError
from retrieval.vectors import VectorFile, checksum
from workbench.catalog.images import check_source
from workbench.catalog.models import Item, VectorSet
from workbench.catalog.sources import pull_archive
from workbench.projects.models import Project


def faults(project: Project) -> Iterator[str]:
    yield from _file_faults(project)

    for name in project.items.filter(chip__vectors=None, retired=False).values_list("name", flat=True):
        yield f"{name} has no vector."
    for vector_set in VectorSet.objects.filter(project=project):
        yield from vector_faults(vector_set.file, vector_set.count, vector_set.vectors.all(), "vector")
        for grid_set in vector_set.grid_sets.all():
            grid_set.file.rows(grid_set.count)


def _file_faults(project: Project) -> Iterator[str]:
    for archive in project.archives.all():
        items = Item.windows.filter(file__archive=archive, retired=False)
        pull_archive(archive)
        if not archive.location.exists():
            if items.exists():
                yield f"{archive.location} is gone. If it has moved, ingest its new place to relink it."
            continue

        hashes = dict(items.values_list("file_id", "chip__scene__sha256").distinct())
        for file in archive.files.iterator():
            try:
                if file.id in hashes:
                    check_source(file, hashes[file.id])
            except InputError as error:
                yield f"{archive.prefix}{file.path}: {error}"


def vector_faults(file: VectorFile, count: int, owners: QuerySet[Any], noun: str) -> Iterator[str]:
    """Each of `owners` has a `row` of the file and its `checksum`. `noun` says what a row holds."""
    try:
        stored = file.rows(count)
    except InputError as error:
        yield str(error)
        return

    rows = owners.filter(row__lt=count)
    if (owned := rows.count()) != count:
        yield f"The vector file {file.path.name} has {count} {noun}s, and {owned} of them belong to a chip."
    for row, expected in rows.values_list("row", "checksum").iterator():
        if checksum(stored[row]) != expected:
            yield f"{noun.capitalize()} {row} of {file.path.name} is damaged."
