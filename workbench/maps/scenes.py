"""Finds the rasters that lie over a place, and opens them."""

from operator import attrgetter

from django.db.models import Exists, F, OuterRef, QuerySet

from retrieval.errors import InputError
from retrieval.imagery.rasters import Raster
from retrieval.imagery.warping import Box
from retrieval.wording import _
from workbench.catalog.images import raster_of
from workbench.catalog.models import Item, Scene
from workbench.catalog.recording import BOX

box_of = attrgetter(*BOX)


def scenes_over(project_id: int, box: Box) -> QuerySet[Scene]:
    """A photo has a point and no grid, so it is never among them, though a large one is cut as a raster."""
    west, south, east, north = box
    in_use = Item.windows.filter(chip__scene=OuterRef("id"), retired=False)
    scenes = Scene.objects.filter(Exists(in_use), project_id=project_id, sensor__isnull=False, west__lt=F("east"))
    touching = scenes.filter(west__lt=east, east__gt=west, south__lt=north, north__gt=south)
    return touching.order_by(F("taken").desc(nulls_last=True), "-id")


def open_scene(scene_id: int) -> Raster:
    items = Item.windows.filter(chip__scene_id=scene_id, retired=False).select_related("file__archive", "chip__scene")
    for item in items[:1]:
        return raster_of(item)
    raise InputError(_("The scene's file is gone."))
