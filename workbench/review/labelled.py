"""Reads tallies as arrays, with their vectors."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Q, QuerySet

from workbench.annotation.models import Query, Tally
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import with_rows
from workbench.search.indexes import stored_vectors

SAMPLE_SIZE = 1024
JUDGED = (Q(match__isnull=False) | Q(disputed=True)) & Q(item__retired=False, item__unusable=False)
COLUMNS = ("id", "item_id", "row", "match", "ruling", "disputed", "yes", "no")


@dataclass(frozen=True)
class Labelled:
    vector_set: VectorSet
    table: np.ndarray  # a row for each tally, with NaN for None

    @classmethod
    def read(cls, query: Query, tallies: QuerySet[Tally], *, at_most: int | None = None) -> Labelled:
        vector_set = query.project.vector_set
        # An ingest may have added vectors since the set was read.
        in_set = with_rows(vector_set, tallies, item="item__").filter(row__lt=vector_set.size)
        rows = list(in_set.values_list(*COLUMNS)[:at_most])
        return cls(vector_set, np.array(rows, dtype=float).reshape(-1, len(COLUMNS)))

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, which: slice | np.ndarray) -> Labelled:
        return Labelled(self.vector_set, self.table[which])

    def __add__(self, other: Labelled) -> Labelled:
        return Labelled(self.vector_set, np.concatenate([self.table, other.table]))

    @property
    def ids(self) -> np.ndarray:
        return self._column("id").astype(np.int64)

    @property
    def items(self) -> np.ndarray:
        return self._column("item_id").astype(np.int64)

    @property
    def labels(self) -> np.ndarray:
        return self._column("match")

    @property
    def is_ruled(self) -> np.ndarray:
        return ~np.isnan(self._column("ruling"))

    @property
    def is_disputed(self) -> np.ndarray:
        return self._column("disputed") > 0

    @property
    def leads(self) -> np.ndarray:
        return self._column("yes") - self._column("no")

    def vectors(self) -> np.ndarray:
        return stored_vectors(self.vector_set, self._column("row").astype(np.int64))

    def _column(self, name: str) -> np.ndarray:
        return self.table[:, COLUMNS.index(name)]


def sample_of(vector_set: VectorSet) -> np.ndarray:
    """From the file and not the index, which a process would first have to build."""
    return stored_vectors(
        vector_set, np.linspace(0, vector_set.size - 1, min(vector_set.size, SAMPLE_SIZE), dtype=np.int64)
    )
