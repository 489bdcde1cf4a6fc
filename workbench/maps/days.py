"""The day of each raster scene: its own, or else the one that a table gives its file. Pairs also go by its name."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache

from retrieval.change.folders import date_named, first_day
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
    imagery = (
        VectorSet.objects.filter(project_id=project_id).values_list("project__of_pairs", "uid", "revision").first()
    )
    revision, of_pairs = tables.revision(project_id), bool(imagery and imagery[0])
    return _days(project_id, of_pairs, revision, imagery) if revision or of_pairs else Days({})


@lru_cache(maxsize=8)
def _days(project_id: int, by_names: bool, *revisions: Hashable) -> Days:
    undated = Item.windows.filter(
        project_id=project_id, retired=False, chip__scene__taken=None, chip__scene__sensor__isnull=False
    )
    columns = ("chip__scene_id", "file_id", "file__archive__prefix", "file__path", "file__archive__path")
    rows = list(undated.values_list(*columns).distinct())
    said = tables.file_records(project_id, [(file, prefix or "", path) for _, file, prefix, path, _ in rows])

    named = {
        scene: day for scene, *_, path, archive in rows if by_names and (day := first_day(date_named(path, archive)))
    }
    return Days(named | {scene: day for scene, file, *_ in rows if file in said and (day := said[file].day)})
