"""The vectors of an export's items."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from labeling.formats.arrow import write_rows
from labeling.formats.folders import Folder
from labeling.formats.samples import Sample, Snapshot
from labeling.formats.spools import batches
from workbench.catalog.models import Item, Pair, VectorSet
from workbench.catalog.vector_sets import rows_of

VECTORS = "vectors.parquet"


def write_vectors(vector_set: VectorSet, snapshot: Snapshot, folder: Folder) -> None:
    columns = ["before_vector", "after_vector"] if snapshot.of_pairs else ["vector"]
    fields = {"name": str, **dict.fromkeys(columns, list[float])}
    write_rows(_rows(vector_set, snapshot), fields, folder, VECTORS, has_places=False)


def _rows(vector_set: VectorSet, snapshot: Snapshot) -> Iterator[tuple[Sample, list[Any]]]:
    for samples in batches(snapshot.samples()):
        rows = _rows_in_file(vector_set, [sample.item for sample in samples])
        stored = [sample for sample in samples if sample.item in rows]
        wanted = np.array([rows[sample.item] for sample in stored], dtype=np.int64)
        vectors = vector_set.file.read(wanted.ravel()).astype(np.float32).reshape(*wanted.shape, vector_set.dimensions)
        yield from ((sample, [sample.name, *own]) for sample, own in zip(stored, vectors, strict=True))


def _rows_in_file(vector_set: VectorSet, items: list[int]) -> dict[int, list[int]]:
    if vector_set.project.of_pairs:
        pairs = Pair.objects.filter(item__in=items).values_list("item_id", "before_row", "after_row")
        return {item: rows for item, *rows in pairs}
    return {item: [row] for item, row in rows_of(vector_set, Item.objects.filter(id__in=items)).items()}
