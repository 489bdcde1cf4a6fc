"""Chips that are slow to draw, kept small on the disk."""

import hashlib
from pathlib import Path

from django.conf import settings
from PIL import Image

from retrieval.imagery.pictures import as_jpeg
from workbench.catalog.models import Chip
from workbench.files import replacing

THUMBNAIL_SIDE = 640


def thumbnail_of(chip: Chip) -> Path:
    name = hashlib.sha256(chip.key.encode()).hexdigest()
    return settings.HOME / "thumbnails" / name[:2] / f"{name}.jpg"


def keep_thumbnail(chip: Chip, image: Image.Image, *, durable: bool = True) -> None:
    with replacing(thumbnail_of(chip), durable=durable) as out:
        out.write(as_jpeg(image, side=THUMBNAIL_SIDE))
