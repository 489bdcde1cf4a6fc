"""Checks the catalog's rows against the source files and the vector files."""

from collections.abc import Iterator

from retrieval.errors import InputError
from retrieval.vectors import checksum
from workbench.catalog.images import check_source
from workbench.catalog.models import VectorSet
from workbench.projects.models import Project


def faults(project: Project) -> Iterator[str]:
    yield from _file_faults(project)

    for name in project.items.filter(chip__vectors=None).values_list("name", flat=True):
        yield f"{name} has no vector."
    for vector_set in VectorSet.objects.filter(project=project):
        yield from _vector_faults(vector_set)


def _file_faults(project: Project) -> Iterator[str]:
    for archive in project.archives.all():
        items = project.items.filter(file__archive=archive, retired=False)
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


def _vector_faults(vector_set: VectorSet) -> Iterator[str]:
    try:
        stored = vector_set.file.rows(vector_set.count)
    except InputError as error:
        yield str(error)
        return

    rows = vector_set.vectors.filter(row__lt=vector_set.count)
    if (owned := rows.count()) != vector_set.count:
        yield f"The vector file has {vector_set.count} vectors, and {owned} of them belong to a chip."
    for row, expected in rows.values_list("row", "checksum").iterator():
        if checksum(stored[row]) != expected:
            yield f"Vector {row} of {vector_set.file.path.name} is damaged."
