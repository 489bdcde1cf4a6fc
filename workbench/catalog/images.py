"""An item's image as a browser gets it."""

import hashlib

from django.conf import settings

from retrieval.errors import InputError
from retrieval.imagery.archives import open_archive
from retrieval.imagery.pictures import as_jpeg, decode
from workbench.catalog.models import File, Item
from workbench.files import replacing

THUMBNAIL_SIDE = 640
FULL_SIDE = 8192


def source_bytes(item: Item) -> bytes:
    """Checked against the hash, so that nobody votes on an image other than the one that gets the label."""
    data = open_archive(item.file.archive.location).read(item.file.path)
    if hashlib.sha256(data).hexdigest() != item.chip.scene.sha256:
        raise InputError("The file has changed since it was ingested.")
    return data


def render_image(item: Item, *, full: bool) -> bytes:
    scene = item.chip.scene
    if full or max(scene.width, scene.height) <= THUMBNAIL_SIDE:
        return _render(item, FULL_SIDE)

    name = hashlib.sha256(item.chip.key.encode()).hexdigest()
    cached = settings.HOME / "thumbnails" / name[:2] / f"{name}.jpg"
    is_untouched = open_archive(item.file.archive.location).stamp(item.file.path) == item.file.stamp
    if not (cached.exists() and is_untouched and item.file.state == File.State.READY and not item.retired):
        with replacing(cached) as out:
            out.write(_render(item, THUMBNAIL_SIDE))
    return cached.read_bytes()


def _render(item: Item, side: int) -> bytes:
    return as_jpeg(decode(source_bytes(item), side=side).image, side=side)
