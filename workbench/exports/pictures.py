"""Draws the images of an export."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from django.conf import settings
from django.utils.translation import gettext_noop
from PIL.Image import Image

from labeling.formats.samples import Imagery, Picture, Sample
from labeling.formats.spools import batches
from retrieval.change.pictures import side_by_side
from retrieval.errors import InputError
from retrieval.imagery.cutouts import as_geotiff, as_tiff
from retrieval.imagery.pictures import as_jpeg
from retrieval.wording import _
from workbench.catalog.images import FULL_SIDE, check_source, picture_of, raster_of
from workbench.catalog.models import PHOTO, Item, Pair
from workbench.errors import Refusal
from workbench.jobs.progress import Progress

STAGE = gettext_noop("Writing images")
ITEMS_AT_ONCE = 500
THREADS = min(8, os.process_cpu_count() or 1)
WHOLE = 2**20  # pixels across: more than any photo has
ORDINARY_IMAGES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff")
IMAGE = ("file__archive", "chip__scene")


@dataclass
class Drawer:
    imagery: Imagery
    progress: Progress
    total: int
    done: int = 0

    def of(self, samples: Iterable[Sample], *, joined: bool = False) -> Iterator[tuple[Sample, list[Picture]]]:
        draw = _joined if joined and self.imagery == Imagery.SHOWN else partial(_apart, self.imagery)
        for sample, pictures in each_drawn(samples, draw):
            self.done += 1
            self.progress.report(STAGE, self.done, self.total)
            yield sample, pictures

    def path_of(self, sample: Sample) -> str:
        origin, archive = sample.origin, settings.HOME / sample.origin.archive
        path = archive if archive.name == origin.path and archive.is_file() else archive / origin.path
        is_cut = "#" in sample.name and "#" not in origin.path
        if is_cut or path.suffix.lower() not in ORDINARY_IMAGES or not path.is_file():
            raise Refusal(_("%(name)s is not a file of its own. Export the images as shown.", name=sample.name))
        return str(path)


def each_drawn[Drawn](samples: Iterable[Sample], draw: Callable[[list[Item]], Drawn]) -> Iterator[tuple[Sample, Drawn]]:
    """`draw` gets an item's one or two sides, and runs on every core."""

    def attempt(sample: Sample, sides: list[Item]) -> tuple[Sample, Drawn]:
        try:
            return sample, draw(sides)
        except InputError as error:
            raise Refusal(
                _("The image of %(name)s cannot be read. %(cause)s", name=sample.name, cause=error)
            ) from error

    with ThreadPoolExecutor(THREADS) as pool:
        for batch in batches(samples, ITEMS_AT_ONCE):
            sides = _sides_of([sample.item for sample in batch])
            yield from pool.map(attempt, batch, [sides[sample.item] for sample in batch], buffersize=4 * THREADS)


def lost_items(project_id: int, items: Iterable[int]) -> set[int]:
    """Those of them that an ingest has retired, and that can no longer be drawn as they were judged."""
    retired = set(Item.objects.filter(project_id=project_id, retired=True).values_list("id", flat=True))
    lost, is_there = set(), dict[tuple[int, str], bool]()
    for batch in batches(filter(retired.__contains__, items) if retired else (), ITEMS_AT_ONCE):
        for item, sides in _sides_of(batch).items():
            for side in sides:
                source = side.file_id, side.chip.scene.sha256
                if source not in is_there:
                    is_there[source] = _is_there(side)
                if not is_there[source] or side.chip.lattice != (side.file.lattice.digest if side.file.lattice else ""):
                    lost.add(item)
    return lost


def _is_there(side: Item) -> bool:
    try:
        check_source(side.file, side.chip.scene.sha256)
    except InputError:
        return False
    return True


def _sides_of(items: Sequence[int]) -> dict[int, list[Item]]:
    related = (f"{side}__{more}" for side in ("before", "after") for more in IMAGE)
    if pairs := Pair.objects.filter(item__in=items).select_related(*related):
        return {pair.item_id: [pair.before, pair.after] for pair in pairs}
    return {item.id: [item] for item in Item.objects.filter(id__in=items).select_related(*IMAGE)}


def _apart(imagery: Imagery, sides: list[Item]) -> list[Picture]:
    if imagery == Imagery.CHIPS:
        return [Picture(_with_all_bands(side), side.chip.width, side.chip.height) for side in sides]
    return [_shown(picture_of(side, side=FULL_SIDE)) for side in sides]


def _joined(sides: list[Item]) -> list[Picture]:
    *before, after = (picture_of(side, side=FULL_SIDE) for side in sides)
    return [_shown(side_by_side(before[0], after, ("", "")) if before else after)]


def _shown(image: Image) -> Picture:
    return Picture(as_jpeg(image, side=WHOLE), *image.size)


def _with_all_bands(side: Item) -> bytes:
    if side.chip.rendering == PHOTO:
        return as_tiff(picture_of(side, side=WHOLE))
    return as_geotiff(raster_of(side), side.chip.window)
