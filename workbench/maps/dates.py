"""The other days on which an item's ground was seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import shapely
from django.db.models import OuterRef, QuerySet, Subquery
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from workbench.catalog.models import Item, Scene
from workbench.maps.days import Days, days_in
from workbench.maps.scenes import box_of, scenes_over

LEAST_COVER = 0.2  # of the chip. The boxes of scenes that only lie side by side overlap by less


@dataclass(frozen=True)
class Date:
    """One sensor's scenes of one day, which are shown together. A scene with no date stands alone."""

    scene: int
    day: date | None
    name: str
    is_own: bool = False


def dates_of(item: Item) -> list[Date]:
    """The earliest first and undated scenes last, with the item's own among them."""
    own, days = item.chip.scene, days_in(item.project_id)
    dates = [Date(own.id, days.of(own), item.file.path, is_own=True), *_other_dates(item, days)]
    return sorted(dates, key=lambda one: (one.day or date.max, one.name, one.scene))


def of_the_same_pass(scenes: QuerySet[Scene], scene: Scene) -> list[Scene]:
    """Undated scenes count as one day here: they may be the tiles of one mosaic."""
    days = days_in(scene.project_id)
    return [one for one in scenes.filter(sensor=scene.sensor).exclude(id=scene.id) if days.of(one) == days.of(scene)]


def _other_dates(item: Item, days: Days) -> list[Date]:
    own = item.chip.scene
    # A photo that was cut into chips has a sensor, and only the point at which it was taken.
    if not (own.sensor_id and item.chip.footprint and (ground := shape(item.chip.footprint)).area):
        return []

    path = Item.windows.filter(chip__scene=OuterRef("id"), retired=False).values("file__path")[:1]
    passes = defaultdict(list)
    for scene in scenes_over(item.project_id, ground.bounds).annotate(path=Subquery(path)):
        passes[_pass_of(scene, days)].append(scene)
    passes.pop(_pass_of(own, days), None)

    covering = (scenes[0] for scenes in passes.values() if _cover(ground.envelope, scenes) >= LEAST_COVER)
    return [Date(scene.id, days.of(scene), scene.path) for scene in covering]


def _pass_of(scene: Scene, days: Days) -> tuple[int | None, date | int]:
    return scene.sensor_id, days.of(scene) or scene.id


def _cover(ground: BaseGeometry, scenes: Sequence[Scene]) -> float:
    boxes = shapely.union_all([shapely.box(*box_of(scene)) for scene in scenes])
    return boxes.intersection(ground).area / ground.area
