"""Stores and finds the vectors of chips."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from retrieval.encoders import Checkpoint, Encoder, find_checkpoint, load_encoder
from retrieval.vectors import checksum
from retrieval.wording import _
from workbench.catalog.models import OFFERED, Chip, Item, Vector, VectorSet
from workbench.errors import Refusal
from workbench.projects.models import Project

ROWS_IN_A_QUERY = 5000


class NewVector(NamedTuple):
    values: np.ndarray
    given: bool


def vector_set_of(project: Project) -> VectorSet:
    """Made on first use, which fetches the model."""
    if found := VectorSet.objects.select_related("project").filter(project=project).first():
        return found

    checkpoint = find_checkpoint(project.encoder)
    defaults = {"model_version": checkpoint.version, "dimensions": checkpoint.dimensions}
    return VectorSet.objects.get_or_create(project=project, defaults=defaults)[0]


def checkpoint_of(vector_set: VectorSet) -> Checkpoint:
    checkpoint = find_checkpoint(vector_set.project.encoder)
    if checkpoint.version != vector_set.model_version:
        raise Refusal(
            _(
                "The model %(model)s has changed since this project's imagery was encoded. Put the earlier one "
                "back, or make a new project.",
                model=checkpoint.name,
            )
        )
    return checkpoint


def encoder_of(vector_set: VectorSet) -> Encoder:
    return load_encoder(checkpoint_of(vector_set))


def known_vectors(vector_set: VectorSet, chips: Sequence[Chip]) -> dict[str, np.ndarray]:
    """By chip key, what this model has already made of these chips, here or in another project."""
    stored = Vector.objects.filter(
        chip__scene__sha256__in={chip.scene.sha256 for chip in chips},
        chip__x__in={chip.x for chip in chips},
        chip__y__in={chip.y for chip in chips},
        vector_set__model_version=vector_set.model_version,
    )
    found = {}
    for vector in stored.select_related("chip__scene", "vector_set"):
        may_use = vector.vector_set_id == vector_set.id or not vector.given
        if may_use and (values := vector.vector_set.file.intact(vector.row, vector.checksum)) is not None:
            found[vector.chip.key] = values
    return found


def append_vectors(vector_set: VectorSet, vectors: Mapping[Chip, NewVector]) -> None:
    """The caller holds the lock on `vector_set`.

    The file is written before the rows commit, so a row never points at a vector that is not there.
    """
    have = set(vector_set.vectors.filter(chip__in=vectors).values_list("chip_id", flat=True))
    new = [(chip, values, given) for chip, (values, given) in vectors.items() if chip.id not in have]
    if not new:
        return

    vector_set.file.write(vector_set.count, np.stack([values for _, values, _ in new]))
    Vector.objects.bulk_create(
        Vector(vector_set=vector_set, chip=chip, row=row, checksum=checksum(values), given=given)
        for row, (chip, values, given) in enumerate(new, start=vector_set.count)
    )
    vector_set.count += len(new)


def items_at(vector_set: VectorSet, rows: np.ndarray) -> dict[int, int]:
    """Each offered item whose vector is in one of these rows, with that row."""
    found: dict[int, int] = {}
    offered = {f"chip__items__{name}": value for name, value in OFFERED.items()}
    for start in range(0, len(rows), ROWS_IN_A_QUERY):
        vectors = vector_set.vectors.filter(row__in=rows[start : start + ROWS_IN_A_QUERY].tolist())
        found.update(vectors.filter(**offered).values_list("chip__items__id", "row"))
    return found


def rows_of(vector_set: VectorSet, items: QuerySet[Item]) -> dict[int, int]:
    """Each of these items that has a vector, with its row."""
    in_set = items.filter(chip__vectors__vector_set=vector_set)
    return dict(in_set.values_list("id", "chip__vectors__row"))


def unusable_items(vector_set: VectorSet) -> QuerySet[Item]:
    return Item.objects.filter(project_id=vector_set.project_id, unusable=True)


def vacant_rows(vector_set: VectorSet) -> np.ndarray:
    """The rows of chips that no offered item uses. They stay, since an earlier cut or file may come back."""
    retired = _retired_rows(vector_set.uid, vector_set.vacancy_revision) if vector_set.vacancy_revision else np.empty(0)
    # Apart from those, since one key press makes an item unusable and must not have every row looked at again.
    unusable = _rows_without(OFFERED, vector_set.vectors.filter(chip__in=unusable_items(vector_set).values("chip")))
    return np.concatenate([retired, unusable]).astype(np.int64)


@lru_cache(maxsize=8)
def _retired_rows(uid: UUID, revision: int) -> np.ndarray:
    return _rows_without({"retired": False}, Vector.objects.filter(vector_set__uid=uid))


def _rows_without(kind: Mapping[str, bool], vectors: QuerySet[Vector]) -> np.ndarray:
    in_use = Item.objects.filter(chip=OuterRef("chip"), **kind)
    return np.array(vectors.filter(~Exists(in_use)).values_list("row", flat=True))
