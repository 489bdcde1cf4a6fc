"""An item's image as a browser gets it."""

import hashlib
from functools import lru_cache
from math import ceil
from pathlib import Path

from django.conf import settings
from PIL import Image

from retrieval.errors import InputError
from retrieval.imagery.archives import digest, open_archive, stamp_of
from retrieval.imagery.chips import look_at
from retrieval.imagery.pictures import as_jpeg, decode
from retrieval.imagery.rasters import Raster, open_raster
from retrieval.imagery.rendering import Rendering, render
from retrieval.imagery.tiling import MOST_SIDE, Window
from workbench.catalog.models import PHOTO, File, Item
from workbench.files import replacing

THUMBNAIL_SIDE = 640
FULL_SIDE = 8192


def check_source(file: File, sha256: str) -> None:
    if digest(open_archive(file.archive.location), file.hashed_paths) != sha256:
        raise InputError("The file has changed since it was ingested.")


def raster_of(item: Item) -> Raster:
    _check_unchanged(item)
    return _raster(item.file)


def picture_of(item: Item, window: Window | None = None, side: int = MOST_SIDE) -> Image.Image:
    """The item's chip, or any window of its scene in the same colours, shrunk if it is more than `side` across.

    What lies beyond the scene's edge is black. Only the chip itself shows a field's outline.
    """
    _check_unchanged(item)
    image = _image(item, side) if window is None else _window(item, Window(*window), side)
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return image


def render_image(item: Item, *, full: bool) -> bytes:
    _check_unchanged(item)
    if full or max(item.chip.width, item.chip.height) <= THUMBNAIL_SIDE:
        return as_jpeg(_image(item, FULL_SIDE), side=FULL_SIDE)

    name = hashlib.sha256(item.chip.key.encode()).hexdigest()
    cached = settings.HOME / "thumbnails" / name[:2] / f"{name}.jpg"
    if not cached.exists():
        with replacing(cached) as out:
            out.write(as_jpeg(_image(item, THUMBNAIL_SIDE), side=THUMBNAIL_SIDE))
    return cached.read_bytes()


def _check_unchanged(item: Item) -> None:
    """Nobody must vote on an image other than the one that gets the label. Only a touched file is hashed again."""
    file = item.file
    stamp = stamp_of(open_archive(file.archive.location), file.parts or [file.path])
    if stamp != file.stamp or file.state != File.State.READY or item.retired:
        _check_once(file, item.chip.scene.sha256, stamp)


@lru_cache(maxsize=4096)
def _check_once(file: File, sha256: str, stamp: str) -> None:
    check_source(file, sha256)


def _raster(file: File) -> Raster:
    return _kept_raster(file.archive.location, file.path, tuple(file.parts), file.stamp)


@lru_cache(maxsize=2)
def _kept_photo(archive: Path, path: str, stamp: str, side: int) -> Image.Image:
    """Several windows of one photo are usually asked for in a row."""
    return decode(open_archive(archive).read(path), side=side).image


@lru_cache(maxsize=4)
def _kept_raster(archive: Path, path: str, parts: tuple[str, ...], stamp: str) -> Raster:
    return open_raster(open_archive(archive), path, parts)


def _image(item: Item, side: int) -> Image.Image:
    if item.chip.rendering == PHOTO:
        return decode(open_archive(item.file.archive.location).read(item.file.path), side=side).image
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

    photo = _kept_photo(file.archive.location, file.path, file.stamp, ceil(min(scene.width, scene.height) / step))
    x, y, width, height = window
    across, down = photo.width / scene.width, photo.height / scene.height
    box = x * across, y * down, min((x + width) * across, photo.width), min((y + height) * down, photo.height)
    return photo.resize((ceil(width / step), ceil(height / step)), Image.Resampling.BOX, box)
