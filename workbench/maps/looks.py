"""Other looks at an item: in other colours, among its surroundings, and on other dates. They combine."""

import contextlib
from collections.abc import Callable, Iterable
from typing import Any

import shapely
from PIL import Image
from rasterio import warp

from retrieval.errors import InputError
from retrieval.imagery.fields import outlined
from retrieval.imagery.pictures import as_jpeg
from retrieval.imagery.tiling import MOST_SIDE, Window
from retrieval.imagery.warping import Canvas, is_opaque, warped
from retrieval.wording import _
from workbench.catalog.images import THUMBNAIL_SIDE, picture_of, raster_of, render_sides
from workbench.catalog.models import Item, Scene, Sensor
from workbench.errors import Refusal
from workbench.maps.colours import NO_INFRARED, Colours, painter_for
from workbench.maps.dates import of_the_same_pass
from workbench.maps.days import days_in
from workbench.maps.scenes import open_scene, scenes_over

CHIPS_ACROSS = 3
AROUND_SIDE = 768
MOST_NEIGHBOURS = 24


def draw_look(item: Item, *, side: str, **look: Any) -> bytes:
    """A JPEG. A Refusal says why the item has no such look."""
    return render_sides(item, side, lambda one: _draw_chip(one, **look))


def _draw_chip(item: Item, *, colours: str, around: bool, scene: int | None, full: bool) -> bytes:
    chip = item.chip
    window = _widened(chip.window) if around else chip.window
    least, most = (AROUND_SIDE, AROUND_SIDE) if around else (1, THUMBNAIL_SIDE)
    side = min(max(window.width, window.height, least), MOST_SIDE if full else most)

    shown = _other_scene(item, scene) if scene and scene != chip.scene_id else chip.scene
    if shown.sensor:
        image = _raster_look(item, shown, shown.sensor, window, side, colours)
    else:
        image = _photo_look(item, window, side, colours)
    return as_jpeg(_with_outline(item, image, window), side=MOST_SIDE)


def _widened(window: Window) -> Window:
    x, y, width, height = window
    reach = CHIPS_ACROSS // 2
    return Window(x - reach * width, y - reach * height, CHIPS_ACROSS * width, CHIPS_ACROSS * height)


def _other_scene(item: Item, scene_id: int) -> Scene:
    found = Scene.objects.filter(project_id=item.project_id, sensor__isnull=False, west__isnull=False, id=scene_id)
    if not (item.chip.scene.sensor_id and item.chip.footprint and (scene := found.first())):
        raise Refusal(_("That scene is not one of this item's dates."), status=409)
    return scene


def _photo_look(item: Item, window: Window, side: int, colours: str) -> Image.Image:
    if colours != Colours.TRUE:
        raise Refusal(NO_INFRARED, status=409)
    if window != item.chip.window:
        _require_surroundings(item, has_neighbours=False)
    return picture_of(item, window, side)


def _raster_look(item: Item, scene: Scene, sensor: Sensor, window: Window, side: int, colours: str) -> Image.Image:
    own = raster_of(item)
    canvas = Canvas.of_window(own, window, side)

    def draw(one: Scene) -> Image.Image:
        raster = own if one == item.chip.scene else open_scene(one.id)
        return warped(raster, painter_for(raster, one, sensor, colours), canvas)

    image = draw(scene)
    if scene != item.chip.scene:
        image = _filled(image, _neighbours(scene, canvas) if days_in(scene.project_id).of(scene) else [], draw)
        if not image.getbbox():
            raise Refusal(_("No data here on that date."), status=409)
    elif window != item.chip.window:
        filled = _filled(image, _neighbours(scene, canvas) if item.chip.footprint else [], draw)
        # The chip's own gaps stay, since the vote is on its scene alone.
        box = _chip_on(image, item.chip.window, window)
        filled.paste(image.crop(box), box)
        _require_surroundings(item, has_neighbours=filled.getchannel("A") != image.getchannel("A"))
        image = filled
    return Image.alpha_composite(Image.new("RGBA", image.size, "black"), image).convert("RGB")


def _neighbours(scene: Scene, canvas: Canvas) -> Iterable[Scene]:
    """An archive may come in tiles, so gaps are filled from the sensor's other scenes of that day."""
    box = warp.transform_bounds(canvas.grid.crs, "EPSG:4326", *canvas.box)
    return of_the_same_pass(scenes_over(scene.project_id, box), scene)[:MOST_NEIGHBOURS]


def _filled(image: Image.Image, scenes: Iterable[Scene], draw: Callable[[Scene], Image.Image]) -> Image.Image:
    filled = image.copy()
    for scene in scenes:
        if is_opaque(filled):
            break
        with contextlib.suppress(InputError, Refusal):
            filled = Image.alpha_composite(draw(scene), filled)
    return filled


def _require_surroundings(item: Item, *, has_neighbours: bool) -> None:
    chip = item.chip
    if not has_neighbours and (chip.width, chip.height) == (chip.scene.width, chip.scene.height):
        raise Refusal(_("Nothing lies around this image."), status=409)


def _chip_on(image: Image.Image, chip: Window, window: Window) -> tuple[int, int, int, int]:
    left, top = (chip.x - window.x) * image.width // window.width, (chip.y - window.y) * image.height // window.height
    return left, top, image.width - left, image.height - top


def _with_outline(item: Item, image: Image.Image, window: Window) -> Image.Image:
    """Of its field if it has one, or else of the chip among its surroundings."""
    x, y, width, height = item.chip.window
    if item.chip.outline and (grid := raster_of(item).grid):
        return outlined(image, window, grid.in_pixels(item.chip.cut.polygon), edged=True)
    if window == item.chip.window:
        return image
    return outlined(image, window, shapely.box(x, y, x + width, y + height), edged=True)
