"""Checks the index against the vector file."""

from collections.abc import Iterator

import numpy as np

from workbench.catalog.models import VectorSet
from workbench.projects.models import Project
from workbench.search.indexes import index_of

PROBES = 32
TOLERANCE = 0.01


def faults(project: Project) -> Iterator[str]:
    for vector_set in VectorSet.objects.filter(project=project, project__of_pairs=False, count__gt=0):
        index, stored = index_of(vector_set), vector_set.file.rows(vector_set.count)
        for row in np.unique(np.linspace(0, vector_set.count - 1, PROBES, dtype=np.int64)):
            vector = stored[row].astype(np.float32)
            nearest = index.vectors(index.nearest(vector, 1))
            if not np.any(np.abs(nearest @ vector - 1) < TOLERANCE):
                yield f"The index does not find vector {row}."
