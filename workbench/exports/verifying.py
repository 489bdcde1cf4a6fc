"""Checks kept exports against their checksums."""

from collections.abc import Iterator

from workbench import storage
from workbench.files import digest_of
from workbench.projects.models import Project


def faults(project: Project) -> Iterator[str]:
    for export in project.exports.exclude(labels=None):
        if not storage.pull(export.path).exists() or digest_of(export.path) != export.sha256:
            yield f"The file of export {export.id} is missing or has changed."
