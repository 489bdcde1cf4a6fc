"""Reads tallies as arrays, with their vectors."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Q, QuerySet

from workbench.annotation.models import Query, Tally
from workbench.catalog.models import VectorSet

SAMPLE_SIZE = 1024
JUDGED = (Q(match__isnull=False) | Q(disputed=True)) & Q(item__retired=False, item__unusable=False)
COLUMNS = ("id", "item_id", "item__chip__vectors__row", "match", "ruling", "disputed", "yes", "no")


@dataclass(frozen=True)
class Labelled:
    vector_set: VectorSet
    table: np.ndarray  # a row for each tally, with NaN for None

    @classmethod
    def read(cls, query: Query, tallies: QuerySet[Tally], *, at_most: int | None = None) -> Labelled:
        vector_set = query.project.vector_set
        # An ingest may have added vectors since the set was read.
        in_set = tallies.filter(
            item__chip__vectors__vector_set=vector_set, item__chip__vectors__row__lt=vector_set.count
        )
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
        return _vectors(self.vector_set, self._column("item__chip__vectors__row").astype(np.int64))

    def _column(self, name: str) -> np.ndarray:
        return self.table[:, COLUMNS.index(name)]


def sample_of(vector_set: VectorSet) -> np.ndarray:
    """From the file and not the index, which a process would first have to build."""
    return _vectors(
        vector_set, np.linspace(0, vector_set.count - 1, min(vector_set.count, SAMPLE_SIZE), dtype=np.int64)
    )


def _vectors(vector_set: VectorSet, rows: np.ndarray) -> np.ndarray:
    return np.asarray(vector_set.file.rows(vector_set.count)[rows], dtype=np.float32)
