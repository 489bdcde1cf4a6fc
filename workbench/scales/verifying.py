"""Checks the rows of other scales against their vector files."""

from collections.abc import Iterator

from retrieval.vectors import checksum
from workbench.projects.models import Project
from workbench.scales.models import ScaleSet


def faults(project: Project) -> Iterator[str]:
    for scale_set in ScaleSet.objects.filter(vector_set__project=project).select_related("vector_set"):
        stored, name = scale_set.file.rows(scale_set.count), scale_set.file.path.name

        blocks = scale_set.blocks.filter(row__lt=scale_set.count)
        if (owned := blocks.count()) != scale_set.count:
            yield f"The vector file {name} has {scale_set.count} blocks, and {owned} of them belong to a chip."
        for row, expected in blocks.values_list("row", "checksum").iterator():
            if checksum(stored[row]) != expected:
                yield f"Block {row} of {name} is damaged."
