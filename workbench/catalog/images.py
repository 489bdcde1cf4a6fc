"""An item's image as a browser gets it."""

import hashlib
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from PIL import Image

from retrieval.errors import InputError
from retrieval.imagery.archives import digest, open_archive, stamp_of
from retrieval.imagery.pictures import as_jpeg, decode
from retrieval.imagery.rasters import Raster, open_raster
from retrieval.imagery.rendering import Rendering, render
from workbench.catalog.models import PHOTO, File, Item
from workbench.files import replacing

THUMBNAIL_SIDE = 640
FULL_SIDE = 8192


def check_source(file: File, sha256: str) -> None:
    if digest(open_archive(file.archive.location), file.hashed_paths) != sha256:
        raise InputError("The file has changed since it was ingested.")


def raster_of(item: Item) -> Raster:
    _check_unchanged(item)
    file = item.file
    return _kept_raster(file.archive.location, file.path, tuple(file.parts), file.stamp)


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


@lru_cache(maxsize=4)
def _kept_raster(archive: Path, path: str, parts: tuple[str, ...], stamp: str) -> Raster:
    return open_raster(open_archive(archive), path, parts)


def _image(item: Item, side: int) -> Image.Image:
    if item.chip.rendering == PHOTO:
        return decode(open_archive(item.file.archive.location).read(item.file.path), side=side).image
    return render(raster_of(item), item.chip.window, Rendering.parse(item.chip.rendering))[0]
