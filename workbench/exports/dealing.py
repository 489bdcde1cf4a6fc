"""Gives an export's items their splits, and remembers them, so that later exports agree with this one."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext_noop
from shapely.geometry import shape

from labeling.formats.samples import Sample
from labeling.formats.splitting import SPLITS
from labeling.formats.spools import ROWS_AT_ONCE, batches
from retrieval.imagery.tiling import Window
from retrieval.training.splits import USUAL_SCHEME, Scheme, Split, Spot, deal_splits
from workbench.catalog.images import picture_of
from workbench.catalog.models import Item
from workbench.exports.models import Dealing, Placement
from workbench.exports.origins import origins_of
from workbench.exports.pictures import each_drawn
from workbench.jobs.progress import Progress
from workbench.projects.models import Project
from workbench.snapshots import one_moment
lazy from retrieval.training.twins import fingerprint, twin_groups

LOOKING, DEALING = gettext_noop("Looking for near-duplicates"), gettext_noop("Dealing splits")
LOOKED_AT_SIDE = 64  # pixels

SplitOf = Callable[[int], str | None]


def deal(project: Project, scheme: Scheme, samples: Iterable[Sample], total: int, progress: Progress) -> SplitOf:
    """The split of an item, by its id, is None if it would bridge two."""
    dealing = Dealing.objects.get_or_create(project=project, **vars(scheme))[0]
    for done, batch in enumerate(batches(samples)):
        progress.report(LOOKING, done * ROWS_AT_ONCE, total)
        known = set(dealing.placements.filter(item__in=[one.item for one in batch]).values_list("item_id", flat=True))
        new = each_drawn((sample for sample in batch if sample.item not in known), _fingerprint)
        placements = [Placement(dealing=dealing, item_id=sample.item, fingerprint=found) for sample, found in new]
        Placement.objects.bulk_create(placements, ignore_conflicts=True)

    while True:
        progress.report(DEALING)
        with one_moment():
            dealing.refresh_from_db(fields=["revision"])
            items, earlier, splits = _dealt(dealing, scheme, progress)
        if _keep(dealing, (change for change in zip(items, earlier, splits, strict=True) if change[1] != change[2])):
            return lambda item: None if (split := splits[np.searchsorted(items, item)]) is None else SPLITS[split]


def _fingerprint(sides: list[Item]) -> bytes:
    return fingerprint([picture_of(side, side=LOOKED_AT_SIDE) for side in sides])


def _dealt(
    dealing: Dealing, scheme: Scheme, progress: Progress
) -> tuple[np.ndarray, list[int | None], list[Split | None]]:
    """All the items that it has ever had, by id, with their splits until now and from now on."""
    ids, earlier, fingerprints = [], [], bytearray()
    for item, split, code in (
        dealing.placements.order_by("item_id").values_list("item_id", "split", "fingerprint").iterator()
    ):
        ids.append(item)
        earlier.append(split)
        fingerprints += code

    items, twins = np.array(ids), twin_groups(fingerprints)
    del ids, fingerprints
    return items, earlier, deal_splits(_spots(dealing, earlier, progress), scheme, twins)


def _spots(dealing: Dealing, earlier: list[int | None], progress: Progress) -> Iterator[Spot]:
    items = Item.objects.filter(id__in=dealing.placements.values("item"))
    # Whoever asks for other shares or another seed wants a new draw.
    is_usual = Scheme(dealing.validation, dealing.test, dealing.seed) == USUAL_SCHEME
    rows = zip(origins_of(dealing.project, items, "stated__split"), earlier, strict=True)
    for done, ((_item, _name, origin, before, footprint, _field, stated), dealt) in enumerate(rows):
        if done % ROWS_AT_ONCE == 0:
            progress.report(DEALING, done, len(earlier))
        scenes = [image[2] for image in (before, origin) if image]
        known = (None if split is None else Split(split) for split in (stated if is_usual else None, dealt))
        yield Spot(scenes, Window(*origin[3]), footprint and shape(footprint), *known)


def _keep(dealing: Dealing, changes: Iterable[tuple[int, int | None, Split | None]]) -> bool:
    """A little at a time, since votes wait meanwhile. It gives up if another export has dealt since this one read."""
    for batch in batches(changes):
        with transaction.atomic():
            if not Dealing.objects.filter(id=dealing.id, revision=dealing.revision).update(revision=F("revision") + 1):
                return False

            dealing.revision += 1
            for split in (*Split, None):
                dealing.placements.filter(item__in=[int(item) for item, _, new in batch if new == split]).update(
                    split=split
                )
    return True
