"""The day of each raster scene: its own, or else the one that a table gives its file."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache

from workbench.catalog.models import Item, Scene, VectorSet
from workbench.tables import lookup as tables


@dataclass(frozen=True)
class Days:
    given: dict[int, date]  # by scene id

    def of(self, scene: Scene) -> date | None:
        return self.of_row(scene.id, scene.taken)

    def of_row(self, scene_id: int, taken: datetime | None) -> date | None:
        return taken.date() if taken else self.given.get(scene_id)


def days_in(project_id: int) -> Days:
    if not (revision := tables.revision(project_id)):
        return Days({})
    return _days(project_id, revision, VectorSet.objects.filter(project_id=project_id).values_list("revision").first())


@lru_cache(maxsize=8)
def _days(project_id: int, *revisions: Hashable) -> Days:
    undated = Item.objects.filter(
        project_id=project_id, retired=False, chip__scene__taken=None, chip__scene__sensor__isnull=False
    )
    rows = list(undated.values_list("chip__scene_id", "file_id", "file__archive__prefix", "file__path").distinct())
    said = tables.file_records(project_id, [(file, prefix or "", path) for _, file, prefix, path in rows])
    return Days({scene: day for scene, file, *_ in rows if file in said and (day := said[file].day)})
