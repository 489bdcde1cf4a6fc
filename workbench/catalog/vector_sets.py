"""Stores and finds the vectors of chips."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import lru_cache
from itertools import batched
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db.models import Exists, F, Model, OuterRef, QuerySet

from retrieval.encoders import Checkpoint, Encoder, find_checkpoint, load_encoder
from retrieval.errors import InputError
from retrieval.vectors import checksum
from retrieval.wording import _
from workbench.catalog.models import OFFERED, Chip, GridSet, Item, Pair, Vector, VectorSet
from workbench.catalog.remote_encoders import located, remote_encoder
from workbench.errors import Refusal
from workbench.projects.models import Project

ROWS_IN_A_QUERY = 5000
REENCODE = "reencode"  # the kind of job that replaces them all


class NewVector(NamedTuple):
    values: np.ndarray
    given: bool
    grid: np.ndarray | None = None  # in a project of pairs


def vector_set_of(project: Project) -> VectorSet:
    """Made on first use, which fetches the model."""
    if found := VectorSet.objects.select_related("project").filter(project=project).first():
        return found

    checkpoint = find_checkpoint(project.encoder)
    defaults = {"model_version": checkpoint.version, "dimensions": checkpoint.dimensions}
    return VectorSet.objects.get_or_create(project=project, defaults=defaults)[0]


def checkpoint_of(vector_set: VectorSet) -> Checkpoint:
    checkpoint = find_checkpoint(located(vector_set.project.encoder))
    if checkpoint.version != vector_set.model_version:
        raise Refusal(
            _(
                "The model %(model)s has changed since this project's imagery was encoded. Put the earlier one "
                "back, or change the project's encoder.",
                model=checkpoint.name,
            )
        )
    return checkpoint


def encoder_of(vector_set: VectorSet) -> Encoder:
    if settings.ASKS_FOR_SCORING:
        return remote_encoder(vector_set.project.encoder, vector_set.model_version)
    return load_encoder(checkpoint_of(vector_set))


def own_grids(vector_set: VectorSet) -> GridSet:
    """Those of the project's own encoder, which a project of pairs keeps of each chip."""
    own: dict[str, Any] = {"backbone_version": vector_set.model_version, "dimensions": vector_set.dimensions}
    first = vector_set.grid_sets.filter(**own).order_by("id").first()
    return first or vector_set.grid_sets.get_or_create(side=settings.GRID_SIDE, **own)[0]


def known_vectors(vector_set: VectorSet, chips: Sequence[Chip]) -> dict[str, NewVector]:
    """By chip key, what this model has already made of these chips, here or in another project."""
    stored = Vector.objects.filter(
        chip__scene__sha256__in={chip.scene.sha256 for chip in chips},
        chip__x__in={chip.x for chip in chips},
        chip__y__in={chip.y for chip in chips},
        vector_set__model_version=vector_set.model_version,
    )
    grid_sets = _grids_like_its_own(vector_set) if vector_set.project.of_pairs else None
    found = {}
    for vector in stored.select_related("chip__scene", "vector_set"):
        is_own, grids = vector.vector_set_id == vector_set.id, (grid_sets or {}).get(vector.vector_set_id)
        with nullcontext() if is_own else suppress(InputError):  # Another project's loss is no matter here.
            grid = grids.read(np.array([vector.row]))[0] if grids and vector.row < grids.count else None
            may_use = is_own or (not vector.given and (grid_sets is None or grid is not None))
            if may_use and (values := vector.vector_set.file.intact(vector.row, vector.checksum)) is not None:
                found[vector.chip.key] = NewVector(values, given=False, grid=grid)
    return found


def _grids_like_its_own(vector_set: VectorSet) -> dict[int, GridSet]:
    alike = GridSet.objects.filter(backbone_version=vector_set.model_version, side=own_grids(vector_set).side)
    return {grid_set.vector_set_id: grid_set for grid_set in alike}


def append_grids(grid_set: GridSet, start: int, grids: np.ndarray) -> None:
    """Only what follows on from its last row. The caller holds the lock on the vector set."""
    if GridSet.objects.filter(id=grid_set.id, count=start).update(count=start + len(grids)):
        grid_set.file.write(start, grids.reshape(len(grids), -1))


def even_grid(grid_set: GridSet, vector: np.ndarray) -> np.ndarray:
    """For a vector that was made elsewhere."""
    return np.tile(vector, (grid_set.side**2, 1))


def append_vectors(vector_set: VectorSet, vectors: Mapping[Chip, NewVector]) -> None:
    """The caller holds the lock on `vector_set`.

    The file is written before the rows commit, so a row never points at a vector that is not there.
    """
    have = set(vector_set.vectors.filter(chip__in=vectors).values_list("chip_id", flat=True))
    new = [(chip, values, given) for chip, (values, given, _grid) in vectors.items() if chip.id not in have]
    if not new:
        return

    vector_set.file.write(vector_set.count, np.stack([values for _, values, _ in new]))
    Vector.objects.bulk_create(
        Vector(vector_set=vector_set, chip=chip, row=row, checksum=checksum(values), given=given)
        for row, (chip, values, given) in enumerate(new, start=vector_set.count)
    )
    if vector_set.project.of_pairs:
        grid_set, grids = own_grids(vector_set), [(vectors[chip].grid, values) for chip, values, _ in new]
        filled = [even_grid(grid_set, values) if grid is None else grid for grid, values in grids]
        append_grids(grid_set, vector_set.count, np.stack(filled))
    vector_set.count += len(new)


def with_rows[Row: Model](vector_set: VectorSet, found: QuerySet[Row], *, item: str = "") -> QuerySet[Any]:
    """Of the project's, those in the index, each with its `row` there. `item` leads to their items, as "item__"."""
    # Not by the vector set, as SQLite would then walk all of its rows for each item.
    owner = item + ("pair" if vector_set.project.of_pairs else "chip__vectors")
    return found.filter(**{f"{owner}__isnull": False}).annotate(row=F(f"{owner}__row"))


def items_at(vector_set: VectorSet, rows: np.ndarray) -> dict[int, int]:
    """Each offered item that has one of these rows of the index, with that row."""
    owners, item = (vector_set.pairs, "item") if vector_set.project.of_pairs else (vector_set.vectors, "chip__items")
    offered = {f"{item}__{name}": value for name, value in OFFERED.items()}

    found: dict[int, int] = {}
    for some in batched(rows.tolist(), ROWS_IN_A_QUERY, strict=False):
        found.update(owners.filter(row__in=some, **offered).values_list(f"{item}__id", "row"))
    return found


def rows_of(vector_set: VectorSet, items: QuerySet[Item]) -> dict[int, int]:
    """Each of these items that is in the index, with its row."""
    return dict(with_rows(vector_set, items).values_list("id", "row"))


def unusable_items(vector_set: VectorSet) -> QuerySet[Item]:
    return Item.objects.filter(project_id=vector_set.project_id, unusable=True)


def vacant_rows(vector_set: VectorSet) -> np.ndarray:
    """The rows of chips that no offered item uses. They stay, since an earlier cut or file may come back."""
    if vector_set.project.of_pairs:
        unusable_pairs = rows_of(vector_set, unusable_items(vector_set)).values()
        return np.r_[_retired_pairs(vector_set.uid, vector_set.vacancy_revision), list(unusable_pairs)].astype(np.int64)

    retired = _retired_rows(vector_set.uid, vector_set.vacancy_revision) if vector_set.vacancy_revision else np.empty(0)
    # Apart from those, since one key press makes an item unusable and must not have every row looked at again.
    unusable = _rows_without(OFFERED, vector_set.vectors.filter(chip__in=unusable_items(vector_set).values("chip")))
    return np.concatenate([retired, unusable]).astype(np.int64)


@lru_cache(maxsize=8)
def _retired_rows(uid: UUID, revision: int) -> np.ndarray:
    return _rows_without({"retired": False}, Vector.objects.filter(vector_set__uid=uid))


@lru_cache(maxsize=8)
def _retired_pairs(uid: UUID, revision: int) -> np.ndarray:
    return np.array(Pair.objects.filter(vector_set__uid=uid, item__retired=True).values_list("row", flat=True))


def _rows_without(kind: Mapping[str, bool], vectors: QuerySet[Vector]) -> np.ndarray:
    in_use = Item.objects.filter(chip=OuterRef("chip"), **kind)
    return np.array(vectors.filter(~Exists(in_use)).values_list("row", flat=True))
