"""Checks that each finished version has its files."""

from collections.abc import Iterator

from retrieval.change.trained import FUSION_FILE, MAPS_FILE
from workbench import storage
from workbench.projects.models import Project


def faults(project: Project) -> Iterator[str]:
    for version in project.versions.filter(figures__isnull=False):
        storage.pull_folder(version.folder)
        if not all((version.folder / str(version.seed) / name).exists() for name in (FUSION_FILE, MAPS_FILE)):
            yield f"The files of model {version.number} are gone."
