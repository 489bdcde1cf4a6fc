"""An item's image as a browser gets it."""

import io
from collections.abc import Callable
from functools import lru_cache
from math import ceil

from PIL import Image

from retrieval.change.pictures import side_by_side
from retrieval.errors import InputError
from retrieval.imagery.chips import look_at
from retrieval.imagery.files import Files, digest, stamp_of
from retrieval.imagery.pictures import as_jpeg, decode, shrunk
from retrieval.imagery.rasters import Raster
from retrieval.imagery.rendering import Rendering, render
from retrieval.imagery.tiling import MOST_SIDE, Window
from retrieval.wording import _
from workbench.catalog.models import PHOTO, File, Item
from workbench.catalog.sources import files_of, pull_archive, raster_in
from workbench.catalog.thumbnails import THUMBNAIL_SIDE, keep_thumbnail, thumbnail_of

FULL_SIDE = 8192


def check_source(file: File, sha256: str) -> None:
    if digest(_files(file), file.hashed_paths) != sha256:
        raise InputError(_("The file has changed since it was ingested."))


def raster_of(item: Item) -> Raster:
    _check_unchanged(item)
    return _raster(item.file)


def picture_of(item: Item, window: Window | None = None, side: int = MOST_SIDE) -> Image.Image:
    """The item's chip, or any window of its scene in the same colours, shrunk if it is more than `side` across.

    What lies beyond the scene's edge is black. Only the chip itself shows a field's outline.
    """
    _check_unchanged(item)
    image = _image(item, side) if window is None else _window(item, Window(*window), side)
    return shrunk(image, side)


def render_image(item: Item, *, full: bool, side: str = "") -> bytes:
    return render_sides(item, side, lambda one: _render_chip(one, full=full))


def render_sides(item: Item, side: str, render_chip: Callable[[Item], bytes]) -> bytes:
    """A pair is its two JPEGs side by side, with their dates, unless `side` names one of them."""
    sides = item.sides
    if len(sides) == 1 or side:
        return render_chip(sides[0] if side == "before" else sides[-1])
    return as_pair(item, *(Image.open(io.BytesIO(render_chip(one))) for one in sides))


def as_pair(item: Item, before: Image.Image, after: Image.Image) -> bytes:
    return as_jpeg(side_by_side(before, after, (item.pair.before_date, item.pair.after_date)), side=2 * FULL_SIDE)


def _render_chip(item: Item, *, full: bool) -> bytes:
    _check_unchanged(item)
    is_large, kept = max(item.chip.width, item.chip.height) > THUMBNAIL_SIDE, thumbnail_of(item.chip)
    if is_large and not full and not kept.exists():
        keep_thumbnail(item.chip, _image(item, THUMBNAIL_SIDE))

    # An ingest keeps small chips too where they are slow to reach, but a power cut may leave one of those empty.
    data = kept.read_bytes() if kept.exists() and not (is_large and full) else b""
    return data or as_jpeg(_image(item, FULL_SIDE), side=FULL_SIDE if full else THUMBNAIL_SIDE)


def _check_unchanged(item: Item) -> None:
    """Nobody must vote on an image other than the one that gets the label. Only a touched file is hashed again."""
    file = item.file
    stamp = stamp_of(_files(file), file.parts or [file.path])
    if stamp != file.stamp or file.state != File.State.READY or item.retired:
        _check_once(file, item.chip.scene.sha256, stamp)


@lru_cache(maxsize=4096)
def _check_once(file: File, sha256: str, stamp: str) -> None:
    check_source(file, sha256)


def _files(file: File) -> Files:
    pull_archive(file.archive, file)
    return files_of(file.archive, remote=bool(file.stac))


def _state(file: File) -> str:
    """All that reading it depends on, since a row is equal to its own earlier self."""
    return repr((file.archive.location, file.path, file.stamp, file.parts, file.stac, file.alignment))


def _raster(file: File) -> Raster:
    return _kept_raster(file, _state(file))


@lru_cache(maxsize=4)
def _kept_raster(file: File, state: str) -> Raster:
    return raster_in(_files(file), file)


@lru_cache(maxsize=2)
def _kept_photo(file: File, state: str, side: int) -> Image.Image:
    """Several windows of one photo are usually asked for in a row."""
    return _photo(file, side)


def _photo(file: File, side: int) -> Image.Image:
    return decode(_files(file).read(file.hashed_paths[0]), side=side).image


def _image(item: Item, side: int) -> Image.Image:
    if item.chip.rendering == PHOTO:
        return _photo(item.file, side)
    return look_at(_raster(item.file), item.chip.cut, Rendering.parse(item.chip.rendering)).image


def _window(item: Item, window: Window, side: int) -> Image.Image:
    """At `side` to twice that, or at its own size if that is less."""
    step, scene = max(1, max(window.width, window.height) // side), item.chip.scene
    image = Image.new("RGB", (ceil(window.width / step), ceil(window.height / step)))

    x, y = max(window.x, 0), max(window.y, 0)
    right, bottom = min(window.x + window.width, scene.width), min(window.y + window.height, scene.height)
    if x < right and y < bottom:
        part = _part(item, Window(x, y, right - x, bottom - y), step)
        image.paste(part, ((x - window.x) // step, (y - window.y) // step))
    return image


def _part(item: Item, window: Window, step: int) -> Image.Image:
    file, scene = item.file, item.chip.scene
    if item.chip.rendering != PHOTO:
        return render(_raster(file), window, Rendering.parse(item.chip.rendering), step)[0]

    photo = _kept_photo(file, _state(file), ceil(min(scene.width, scene.height) / step))
    x, y, width, height = window
    across, down = photo.width / scene.width, photo.height / scene.height
    box = x * across, y * down, min((x + width) * across, photo.width), min((y + height) * down, photo.height)
    return photo.resize((ceil(width / step), ceil(height / step)), Image.Resampling.BOX, box)
