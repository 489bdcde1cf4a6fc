"""The ways in which a scene can be coloured."""

import contextlib
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from itertools import chain

import numpy as np
from django.db.models import QuerySet

from retrieval.errors import InputError
from retrieval.imagery.infrared import Infrared, infrared_of, ndvi_painter
from retrieval.imagery.rasters import Raster
from retrieval.imagery.rendering import Rendering, suggest_rendering
from retrieval.imagery.warping import Painter, painter
from retrieval.wording import _
from workbench.catalog.models import Scene, Sensor
from workbench.errors import Refusal
from workbench.maps.models import FalseColour
from workbench.maps.scenes import open_scene

SCENES_SAMPLED = 12
NO_INFRARED = _("No near-infrared band.")


class Colours(StrEnum):
    TRUE = "true"
    FALSE = "false"
    NDVI = "ndvi"


def painter_for(raster: Raster, scene: Scene, sensor: Sensor, colours: str) -> Painter:
    if colours == Colours.TRUE:
        return painter(raster, sensor.colours)

    bands = infrared_in(scene, sensor)
    if not bands:
        raise Refusal(NO_INFRARED, status=409)
    return ndvi_painter(raster, bands) if colours == Colours.NDVI else painter(raster, _stretch(raster, sensor, bands))


def infrared_in(scene: Scene, sensor: Sensor) -> Infrared | None:
    return _infrared(scene.id, scene.sha256, sensor.name, sensor.colours.bands)


def sample_of(sensor: Sensor, count: int) -> QuerySet[Scene]:
    """Some of its scenes, from the first to the last."""
    ids = np.array(sensor.scenes.order_by("id").values_list("id", flat=True))
    return sensor.scenes.filter(id__in=ids[np.linspace(0, len(ids) - 1, min(count, len(ids)), dtype=int)].tolist())


@lru_cache(maxsize=4096)
def _infrared(scene: int, sha256: str, sensor: str, shown: tuple[str, ...]) -> Infrared | None:
    """A product that gains a band keeps its hash, and changes its sensor."""
    return infrared_of(open_scene(scene), shown)


def _stretch(raster: Raster, sensor: Sensor, bands: Infrared) -> Rendering:
    key = {"sensor": sensor, "bands": " ".join(bands)}
    kept = FalseColour.objects.filter(**key).first()
    if not kept:
        measured = suggest_rendering(chain([raster], _alike(sensor, bands)), bands)
        kept = FalseColour.objects.get_or_create(**key, defaults={"rendering": str(measured)})[0]
    return Rendering.parse(kept.rendering)


def _alike(sensor: Sensor, bands: Infrared) -> Iterator[Raster]:
    for scene in sample_of(sensor, SCENES_SAMPLED):
        with contextlib.suppress(InputError):
            if infrared_in(scene, sensor) == bands:
                yield open_scene(scene.id)
