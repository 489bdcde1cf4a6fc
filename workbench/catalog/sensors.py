"""Scenes of one sensor share a rendering, so that their dates can be compared."""

import contextlib
from collections.abc import Iterator
from itertools import islice

from django.db.models import Q

from retrieval.errors import InputError
from retrieval.imagery.archives import open_archive
from retrieval.imagery.rasters import DRIVERS, Raster, open_raster
from retrieval.imagery.rendering import sensor_of, suggest_rendering, true_colour
from workbench.catalog.models import Archive, File, Sensor

FILES_TRIED, SCENES_SAMPLED = 200, 24


def sensor_for(archive: Archive, raster: Raster) -> Sensor:
    """A new sensor's stretch is measured on several of the archive's scenes: the first may be all forest."""
    name = sensor_of(raster)
    if known := Sensor.objects.filter(project_id=archive.project_id, name=name).first():
        return known

    rendering = suggest_rendering([raster, *islice(_alike(archive, name), SCENES_SAMPLED)])
    defaults = {"rendering": str(rendering), "bands": list(raster.bands)}
    return Sensor.objects.get_or_create(project_id=archive.project_id, name=name, defaults=defaults)[0]


def _alike(archive: Archive, sensor: str) -> Iterator[Raster]:
    is_raster = Q(*(("path__iendswith", suffix) for suffix in DRIVERS), ~Q(parts=[]), _connector=Q.OR)
    for file in archive.files.filter(is_raster, state=File.State.PENDING).order_by("turn")[:FILES_TRIED]:
        with contextlib.suppress(InputError):
            raster = open_raster(open_archive(archive.location), file.path, file.parts)
            if sensor_of(raster) == sensor:
                raster.sample(true_colour(raster))  # A damaged scene is found out here, and spoils no other.
                yield raster
