"""Commits one batch of an ingest: all of its rows and vectors, or none."""

from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np
from django.db import transaction

from workbench.catalog.models import Archive, Chip, File, Item, Scene, VectorSet
from workbench.catalog.reading import Read, Unreadable
from workbench.catalog.vector_sets import append_vectors


@transaction.atomic
def record(
    *,
    archive: Archive,
    reads: Sequence[Read],
    unreadable: Sequence[Unreadable],
    vectors: Mapping[str, tuple[np.ndarray, bool]],
) -> None:
    """`vectors` has, by chip key, each vector and whether it was given."""
    vector_set = VectorSet.objects.select_for_update().get(project_id=archive.project_id)

    chips = _save_chips(archive.project_id, [read.chip for read in reads])
    append_vectors(vector_set, {chips[key]: vector for key, vector in vectors.items()})
    vector_set.item_count += _save_items(archive, {read.file: chips[read.chip.key] for read in reads})
    vector_set.save(update_fields=["count", "item_count"])

    File.objects.filter(id__in=[read.file.id for read in reads]).update(state=File.State.READY)
    for failure in unreadable:
        File.objects.filter(id=failure.file.id).update(state=File.State.SKIPPED, problem=failure.problem)


def _save_chips(project_id: int, wanted: Sequence[Chip]) -> dict[str, Chip]:
    hashes = {chip.scene.sha256 for chip in wanted}
    scenes = {scene.sha256: scene for scene in Scene.objects.filter(project_id=project_id, sha256__in=hashes)}
    chips = {chip.key: chip for chip in Chip.objects.filter(scene__in=scenes.values()).select_related("scene")}

    for chip in wanted:
        chip.scene = scenes.setdefault(chip.scene.sha256, chip.scene)
        chip.scene.project_id = project_id
        chips.setdefault(chip.key, chip)

    Scene.objects.bulk_create(scene for scene in scenes.values() if scene.pk is None)
    Chip.objects.bulk_create(chip for chip in chips.values() if chip.pk is None)
    return chips


def _save_items(archive: Archive, chips: Mapping[File, Chip]) -> int:
    """Returns how many items are new."""
    new = {file.id: (file, chip) for file, chip in chips.items()}
    for item in Item.objects.filter(file_id__in=new, replaced=False):
        if item.chip_id == new[item.file_id][1].id:
            del new[item.file_id]
        else:
            # Its votes were about the earlier image, and must not pass to the one that took its place.
            item.name, item.replaced = _free_name(archive, f"{item.name} (replaced)"), True
            item.save(update_fields=["name", "replaced"])

    items = [
        Item(project_id=archive.project_id, name=f"{archive.prefix}{file.path}", chip=chip, file=file)
        for file, chip in new.values()
    ]
    clashing = Item.objects.filter(project_id=archive.project_id, name__in=[item.name for item in items])
    taken = set(clashing.values_list("name", flat=True))

    Item.objects.bulk_create(item for item in items if item.name not in taken)
    for item in items:
        if item.name in taken:
            # A file that was added after its archive's prefix was settled.
            item.name = _free_name(archive, f"{archive.location.name}/{item.file.path}")
            item.save()
    return len(items)


def _free_name(archive: Archive, wish: str) -> str:
    names = (wish if number == 1 else f"{wish} ({number})" for number in count(1))
    return next(name for name in names if not Item.objects.filter(project_id=archive.project_id, name=name).exists())
