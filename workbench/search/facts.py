"""Keeps what is known of each project's items in this process's memory, level with its imagery and its tables."""

import json
import threading
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from uuid import UUID

import numpy as np
import shapely
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from retrieval.context.facts import Facts
from retrieval.context.joins import Join, Observations, Values, days_of
from retrieval.context.records import Record
from workbench.catalog.models import Item, VectorSet
from workbench.catalog.vector_sets import ROWS_IN_A_QUERY, unusable_items, with_rows
from workbench.tables import lookup as tables

NOTHING_SAID = Record()


@dataclass(frozen=True, eq=False)
class Known:
    """Items in rising order, the rows of their vectors, and their facts."""

    items: np.ndarray
    rows: np.ndarray
    facts: Facts
    usable: np.ndarray  # a mask

    def positions(self, items: Collection[int]) -> np.ndarray:
        """Where these items stand, or -1 for one that has come or gone since."""
        ids = np.fromiter(items, np.int64, len(items))
        found = np.searchsorted(self.items, ids)
        return np.where(np.append(self.items, -1)[found] == ids, found, -1)


def known_of(vector_set: VectorSet) -> Known:
    """Of every item that is not retired."""
    return _kept(vector_set.uid).level_with(vector_set)


def known_about(vector_set: VectorSet, items: Collection[int]) -> Known:
    """Of these few, at a cost that does not grow with the project. It has no zones or observations."""
    catalogued, ids = _Catalogued(), sorted(items)
    for start in range(0, len(ids), ROWS_IN_A_QUERY):
        catalogued.add(vector_set, Item.objects.filter(id__in=ids[start : start + ROWS_IN_A_QUERY]))
    return catalogued.with_tables(vector_set.project_id, Facts)


class _Catalogued:
    """What the catalog says of some items, before the tables are joined to it."""

    def __init__(self) -> None:
        self.ids = np.empty((0, 4), dtype=np.int64)  # item, row, file, and a place in `scenes`
        self.days, self.shapes = np.empty(0, dtype=np.float32), np.empty(0, dtype=object)
        self.files: dict[int, tuple[int, str, str]] = {}
        self.scenes: dict[tuple[str | None, str], int] = {}  # by sensor and properties

    def add(self, vector_set: VectorSet, items: QuerySet[Item]) -> None:
        texts = (Cast(name, TextField()) for name in ("chip__scene__properties", "chip__footprint"))
        columns = ("id", "row", "file_id", "file__archive__prefix", "file__path", "chip__scene__taken")
        in_set = with_rows(vector_set, items).order_by("id")
        rows = in_set.values_list(*columns, "chip__scene__sensor__name", *texts).iterator(ROWS_IN_A_QUERY)

        ids, days, shapes = [], [], [self.shapes]
        while batch := list(islice(rows, ROWS_IN_A_QUERY)):
            for item, row, file, prefix, path, taken, sensor, properties, _ in batch:
                self.files[file] = file, prefix or "", path
                ids.append((item, row, file, self.scenes.setdefault((sensor, properties), len(self.scenes))))
                days.append(taken.toordinal() if taken else np.nan)
            shapes.append(shapely.from_geojson(np.array([footprint for *_, footprint in batch], dtype=object)))

        self.ids = np.concatenate([self.ids, np.array(ids, dtype=np.int64).reshape(-1, 4)])
        self.days, self.shapes = np.append(self.days, days).astype(np.float32), np.concatenate(shapes)

    def with_tables(self, project_id: int, make: Callable[[np.ndarray, np.ndarray, list[Join]], Facts]) -> Known:
        """A table's date and place serve where the file itself gives none."""
        items, rows, files, scenes = self.ids.T
        said = tables.file_records(project_id, list(self.files.values()))
        distinct, record_of = np.unique(files, return_inverse=True)
        records = [said.get(file, NOTHING_SAID) for file in distinct.tolist()]

        days = np.where(np.isnan(self.days), days_of(records)[record_of], self.days)
        given = np.array([record.geometry for record in records], dtype=object)[record_of]
        shapes = np.where(shapely.is_missing(self.shapes), given, self.shapes)

        everyone = np.arange(len(items))
        of_files = Join([record.values for record in records], everyone, record_of)
        of_scenes = Join([_scene_values(*scene) for scene in self.scenes], everyone, scenes)
        return Known(items, rows, make(days, shapes, [of_files, of_scenes]), np.ones(len(items), dtype=bool))


class _Kept:
    """New items are read as they come. Anything else that happens to items has them all read again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._vacancy_revision = self._revision = -1
        self._catalogued = _Catalogued()
        self._tables_revision: Hashable = None

    def level_with(self, vector_set: VectorSet) -> Known:
        project_id, tables_revision = vector_set.project_id, tables.revision(vector_set.project_id)
        with self._lock:
            are_tables_new = self._revision < 0 or tables_revision != self._tables_revision
            if are_tables_new:
                self._zones = tables.zones(project_id)
                self._observations = [Observations(records) for records in tables.observations(project_id)]

            if are_tables_new or vector_set.revision > self._revision or self._has_lost_items(vector_set):
                if self._catch_up(vector_set) or are_tables_new:
                    self._known = self._catalogued.with_tables(project_id, self._facts)

                unusable = list(unusable_items(vector_set).values_list("id", flat=True))
                self._known = replace(self._known, usable=~np.isin(self._known.items, unusable))
                self._revision, self._tables_revision = max(vector_set.revision, self._revision), tables_revision
            return self._known

    def _has_lost_items(self, vector_set: VectorSet) -> bool:
        return vector_set.vacancy_revision > self._vacancy_revision

    def _catch_up(self, vector_set: VectorSet) -> bool:
        """Says whether anything was new."""
        if is_anew := self._has_lost_items(vector_set):
            self._catalogued, self._vacancy_revision = _Catalogued(), vector_set.vacancy_revision

        last = int(self._catalogued.ids[:, 0].max(initial=0))
        new = Item.objects.filter(project_id=vector_set.project_id, id__gt=last, retired=False)
        if has_grown := new.exists():
            self._catalogued.add(vector_set, new)
        return is_anew or has_grown

    def _facts(self, days: np.ndarray, shapes: np.ndarray, own: list[Join]) -> Facts:
        return Facts(days, shapes, own, self._zones, self._observations)


@lru_cache(maxsize=8)
def _kept(uid: UUID) -> _Kept:
    return _Kept()


def _scene_values(sensor: str | None, properties: str) -> Values:
    return {**({"sensor": sensor} if sensor else {}), **json.loads(properties)}
