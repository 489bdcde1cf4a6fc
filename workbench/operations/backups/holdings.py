"""Which of the home's files go with the rows of one moment."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from workbench.catalog.models import Archive, GridSet, VectorSet
from workbench.catalog.uploads import uploads_of
from workbench.files import PARTIAL
from workbench.operations.backups.layout import is_kept
from workbench.projects.models import Project
from workbench.scales.models import ScaleSet


@dataclass(frozen=True)
class Holdings:
    named: list[Path]  # the files and folders that rows depend on. None is ever rewritten, though some grow
    uploads: list[Path]  # all of them, since a world file may come ahead of its image

    @classmethod
    def now(cls) -> Self:
        """Not a training that is under way: its files come and go, so it starts anew after a restore."""
        projects = list(Project.objects.all())
        named = [place for project in projects for place in made_by(project, finished=True)]
        named += [archive.location for archive in Archive.objects.all() if is_kept(archive.path)]
        return cls(named, [uploads_of(project.id) for project in projects])

    @property
    def missing(self) -> list[Path]:
        return [path for path in self.named if not path.exists()]

    @property
    def files(self) -> list[Path]:
        return sorted({file for place in (*self.named, *self.uploads) for file in files_in(place)})


def made_by(project: Project, *, finished: bool = False) -> Iterator[Path]:
    """Its vectors, models and exports."""
    parts = {"vector_set__project": project}
    for stores in (
        VectorSet.objects.filter(project=project),
        GridSet.objects.filter(**parts),
        ScaleSet.objects.filter(**parts),
    ):
        yield from (one.file.path for one in stores if one.count or not finished)
    yield from (one.folder for one in project.versions.all() if one.figures is not None or not finished)
    for export in project.exports.all():
        if not finished or export.labels is not None:
            yield export.path if finished else export.path.parent


def files_in(place: Path) -> Iterator[Path]:
    paths = place.rglob("*", recurse_symlinks=True) if place.is_dir() else [place]
    return (path for path in paths if path.is_file() and path.suffix != PARTIAL)
