"""Checks the rows of other scales against their vector files."""

from collections.abc import Iterator

from workbench.catalog.verifying import vector_faults
from workbench.projects.models import Project
from workbench.scales.models import ScaleSet


def faults(project: Project) -> Iterator[str]:
    for scale_set in ScaleSet.objects.filter(vector_set__project=project).select_related("vector_set"):
        yield from vector_faults(scale_set.file, scale_set.count, scale_set.blocks.all(), "block")
