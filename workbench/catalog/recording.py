"""Commits one batch of an ingest: all of its rows and vectors, or none."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from workbench.catalog.items import place_items, retire_items
from workbench.catalog.models import Archive, Chip, File, Scene, VectorSet
from workbench.catalog.reading import Read, Unreadable
from workbench.catalog.vector_sets import NewVector, append_vectors


@transaction.atomic
def record(
    *,
    archive: Archive,
    reads: Sequence[Read],
    unreadable: Sequence[Unreadable],
    vectors: Mapping[str, NewVector],
) -> None:
    """`vectors` is by chip key."""
    vector_set = VectorSet.objects.select_for_update().get(project_id=archive.project_id)

    chips = _save_chips(archive.project_id, [read.chip for read in reads])
    append_vectors(vector_set, {chips[key]: vector for key, vector in vectors.items()})
    place_items(archive, {read.file: chips[read.chip.key] for read in reads})
    vector_set.revision += 1
    vector_set.save(update_fields=["count", "revision"])

    File.objects.filter(id__in=[read.file.id for read in reads]).update(state=File.State.READY)
    for failure in unreadable:
        File.objects.filter(id=failure.file.id).update(state=File.State.SKIPPED, problem=failure.problem)
    retire_items(archive, [failure.file.id for failure in unreadable])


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
