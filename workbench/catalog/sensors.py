"""Scenes of one sensor share a rendering, so that their dates can be compared."""

import contextlib
from collections.abc import Iterator
from itertools import chain, islice

from django.db.models import Q

from retrieval.errors import InputError
from retrieval.imagery.datasets import DRIVERS
from retrieval.imagery.rasters import Raster
from retrieval.imagery.rendering import sensor_of, suggest_rendering
from workbench.catalog.models import Archive, File, Sensor
from workbench.catalog.sources import files_of, raster_in

FILES_TRIED, SCENES_SAMPLED = 200, 24
SLOW_SCENES_SAMPLED = 4


def sensor_for(archive: Archive, raster: Raster) -> Sensor:
    """A new sensor's stretch is measured on several of the archive's scenes: the first may be all forest."""
    raster = raster.as_stored
    name = sensor_of(raster)
    if known := Sensor.objects.filter(project_id=archive.project_id, name=name).first():
        return known

    others = islice(_alike(archive, name), SLOW_SCENES_SAMPLED if raster.source.is_slow else SCENES_SAMPLED)
    defaults = {"rendering": str(suggest_rendering(chain([raster], others))), "bands": list(raster.bands)}
    return Sensor.objects.get_or_create(project_id=archive.project_id, name=name, defaults=defaults)[0]


def _alike(archive: Archive, sensor: str) -> Iterator[Raster]:
    is_raster = Q(*(("path__iendswith", suffix) for suffix in DRIVERS), ~Q(parts=[]), _connector=Q.OR)
    files = files_of(archive)
    for file in archive.files.filter(is_raster, state=File.State.PENDING).order_by("turn")[:FILES_TRIED]:
        with contextlib.suppress(InputError):
            raster = raster_in(files, file).as_stored
            if sensor_of(raster) == sensor:
                yield raster
