"""Which looks are worth a key in a project."""

import contextlib
from dataclasses import dataclass

import numpy as np
import shapely

from retrieval.errors import InputError
from workbench.catalog.models import File, Sensor
from workbench.catalog.recording import BOX
from workbench.maps.colours import infrared_in, sample_of
from workbench.maps.scenes import scenes_over
from workbench.projects.models import Project

SCENES_TRIED = 50  # One sensor can hold both files whose fourth band is near-infrared and ones where it is alpha.
WORLD = (-360, -90, 360, 90)


@dataclass(frozen=True)
class Offer:
    infrared: bool
    surroundings: bool
    dates: bool


def looks_offered(project: Project) -> Offer:
    sensors = list(project.sensors.all())
    boxes = list(scenes_over(project.id, WORLD).values_list(*BOX))
    return Offer(
        infrared=any(map(_has_infrared, sensors)),
        surroundings=_any_meet(boxes, growth=0.05) or _is_any_cut(project),
        dates=not project.of_pairs and _any_meet(boxes, growth=-0.05),
    )


def _is_any_cut(project: Project) -> bool:
    cut = File.objects.filter(archive__project=project, windows__gt=1).exclude(state=File.State.SKIPPED)
    return project.outlines.exists() or cut.exists()


def _any_meet(boxes: list[tuple[float, ...]], *, growth: float) -> bool:
    """Whether two boxes meet once each has grown by this share of its size, on every side."""
    west, south, east, north = np.reshape(boxes, (-1, 4)).T
    across, down = growth * (east - west), growth * (north - south)
    grown = shapely.box(west - across, south - down, east + across, north + down)
    tree = shapely.STRtree(grown)
    return any(len(tree.query(box)) > 1 for box in grown)


def _has_infrared(sensor: Sensor) -> bool:
    if len(sensor.bands) < 3:
        return False

    for scene in sample_of(sensor, SCENES_TRIED):
        with contextlib.suppress(InputError):
            if infrared_in(scene, sensor):
                return True
    return False
