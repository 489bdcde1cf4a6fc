"""Checks that each finished version has its files."""

from collections.abc import Iterator

from retrieval.errors import InputError
from workbench import storage
from workbench.projects.models import Project
from workbench.versions.lookup import files_of


def faults(project: Project) -> Iterator[str]:
    for version in project.versions.filter(figures__isnull=False):
        storage.pull_folder(version.folder)
        if not all(file.exists() for file in files_of(version)):
            yield f"The files of model {version.number} are gone."
        try:
            version.file.rows(version.count)
        except InputError as error:
            yield str(error)
