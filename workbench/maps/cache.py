"""Pictures that are slow to draw, kept in the home. Each is named by all that it depends on, so none goes stale."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from django.conf import settings
from PIL import Image

from workbench.files import replacing

# The 60 MB that a large picture takes to unpack would otherwise stay with each of the server's threads.
_unpacker = ThreadPoolExecutor(1, thread_name_prefix="maps")


def path_for(*causes: object) -> Path:
    name = hashlib.sha256(repr(causes).encode()).hexdigest()
    return settings.HOME / "maps" / name[:2] / f"{name}.webp"


def load(path: Path) -> Image.Image | None:
    return _unpacker.submit(_unpack, path).result() if path.exists() else None


def _unpack(path: Path) -> Image.Image | None:
    try:
        with Image.open(path, formats=["WEBP"]) as image:
            return image.convert("RGBA")
    except OSError:  # cut short by a power cut
        return None


def store(path: Path, image: Image.Image) -> None:
    with replacing(path, durable=False) as out:
        image.save(out, "WEBP", quality=90, method=1)
