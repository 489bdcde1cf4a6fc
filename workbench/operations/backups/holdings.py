"""Which of the home's files go with the rows of one moment."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from django.conf import settings

from workbench.catalog.models import Archive, GridSet, VectorSet
from workbench.exports.models import Export
from workbench.files import PARTIAL
from workbench.operations.backups.layout import is_kept
from workbench.projects.models import Project
from workbench.scales.models import ScaleSet
from workbench.versions.models import Version


@dataclass(frozen=True)
class Holdings:
    named: list[Path]  # the files and folders that rows depend on. None is ever rewritten, though some grow
    projects: set[str]  # their ids

    @classmethod
    def now(cls) -> Self:
        """Not a training that is under way: its files come and go, so it starts anew after a restore."""
        stores = (VectorSet.objects.all(), GridSet.objects.all(), ScaleSet.objects.all())
        named = [one.file.path for store in stores for one in store if one.count]
        named += [version.folder for version in Version.objects.filter(figures__isnull=False)]
        named += [export.path for export in Export.objects.exclude(labels=None)]
        named += [archive.location for archive in Archive.objects.all() if is_kept(archive.path)]
        return cls(named, {str(project.id) for project in Project.objects.all()})

    @property
    def missing(self) -> list[Path]:
        return [path for path in self.named if not path.exists()]

    @property
    def files(self) -> list[Path]:
        # All of a project's uploads, since a world file may come ahead of its image.
        uploads = [settings.HOME / "uploads" / project for project in self.projects]
        return sorted({file for place in (*self.named, *uploads) for file in files_in(place)})


def files_in(place: Path) -> Iterator[Path]:
    paths = place.rglob("*", recurse_symlinks=True) if place.is_dir() else [place]
    return (path for path in paths if path.is_file() and path.suffix != PARTIAL)
