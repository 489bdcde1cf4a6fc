"""Which of the home's files go with the rows of one moment."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from retrieval.errors import InputError
from retrieval.vectors import VectorFile
from workbench import storage
from workbench.catalog.models import Archive, GridSet, VectorSet
from workbench.catalog.uploads import uploads_of
from workbench.catalog.vector_files import push_whole
from workbench.exports.models import Export
from workbench.files import files_in
from workbench.operations.backups.layout import is_kept
from workbench.projects.models import Project
from workbench.reencoding.models import Reencoding
from workbench.scales.models import ScaleSet
from workbench.versions.models import Version


@dataclass(frozen=True)
class Holdings:
    """What rows depend on. None of it is ever rewritten, though some grows."""

    vectors: list[tuple[VectorFile, int]]  # each with its count of rows
    places: list[Path]  # other files and folders
    uploads: list[Path]  # all of them, since a world file may come ahead of its image

    @classmethod
    def now(cls) -> Self:
        """Not a training that is under way: its files come and go, so it starts anew after a restore."""
        places = [version.folder for version in Version.objects.filter(figures__isnull=False)]
        places += [export.path for export in Export.objects.exclude(labels=None)]
        places += [archive.location for archive in Archive.objects.all() if is_kept(archive.path)]

        projects = list(Project.objects.all())
        vectors = [(file, count) for project in projects for file, count in vector_files(project) if count]
        return cls(vectors, places, [uploads_of(project.id) for project in projects])

    def pull(self) -> None:
        """Into this home, from a team's storage."""
        for file, count in self.vectors:
            with suppress(InputError):  # It is among the `missing` then.
                file.check_holds(count)
        for place in (*self.places, *self.uploads):
            storage.pull(place) if place.suffix.lower() == ".zip" else storage.pull_folder(place)

    def push(self) -> None:
        for file, count in self.vectors:
            push_whole(file, count)
        for path in sorted(set(self.files) - {file.path for file, _ in self.vectors}):
            storage.push(path)

    @property
    def missing(self) -> list[Path]:
        return [path for path in self._named if not path.exists()]

    @property
    def files(self) -> list[Path]:
        return sorted({file for place in (*self._named, *self.uploads) for file in files_in(place)})

    @property
    def _named(self) -> list[Path]:
        return [*(file.path for file, _ in self.vectors), *self.places]


def vector_files(project: Project) -> Iterator[tuple[VectorFile, int]]:
    """Each with its count of rows."""
    parts = {"vector_set__project": project}
    for stores in (
        VectorSet.objects.filter(project=project),
        GridSet.objects.filter(**parts),
        ScaleSet.objects.filter(**parts),
        Version.objects.filter(project=project),
    ):
        yield from ((one.file, one.count) for one in stores)
    for one in Reencoding.objects.filter(**parts):
        yield from ((one.file, one.count), (one.grid_file, one.count if one.grid_side else 0))
