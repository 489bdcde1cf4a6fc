"""Commits one batch of an ingest: all of its rows and vectors, or none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F
from shapely.geometry import shape

from retrieval.wording import _
from workbench.catalog.items import make_way, note_changes, place_items, retire_items, retire_left_out
from workbench.catalog.models import Archive, Chip, File, Item, Scene, VectorSet
from workbench.catalog.reading import Read, Unreadable
from workbench.catalog.vector_sets import NewVector, append_vectors
from workbench.jobs.models import Job
from workbench.jobs.progress import Stopped

BOX = ("west", "south", "east", "north")
NO_DATA = _("The scene holds no data.")
CLOUDED = _("Every chip of the scene has more cloud than the project allows.")


@transaction.atomic
def record(*, job: Job, archive: Archive, batch: Sequence[Read | Unreadable], vectors: Mapping[str, NewVector]) -> None:
    """`vectors` is by chip key."""
    # A job that was queued again may have another cut or rendering by now, which this batch would undo.
    if not Job.objects.select_for_update().filter(id=job.id, lease=job.lease).first():
        raise Stopped
    vector_set = VectorSet.objects.select_for_update().get(project_id=archive.project_id)

    failures = {read.file.id: read.problem for read in batch if isinstance(read, Unreadable)}
    files = File.objects.filter(id__in={read.file.id for read in batch} - set(failures))
    open_files = {file for file, state in files.values_list("id", "state") if state == File.State.PENDING}
    reads = [read for read in batch if isinstance(read, Read) and read.file.id in open_files]
    kept = [read for read in reads if not read.is_left_out]

    chips = _save_chips(archive, kept)
    append_vectors(vector_set, {chip: vectors[key] for key, chip in chips.items()})
    VectorSet.objects.filter(id=vector_set.id).update(count=vector_set.count, revision=F("revision") + 1)

    make_way(archive, [read for read in reads if read.position == 0])
    retire_left_out(archive, [read for read in reads if read.is_left_out])
    place_items(archive, kept, chips)
    _skip(archive, failures | _advance(reads))


def _save_chips(archive: Archive, reads: Sequence[Read]) -> dict[str, Chip]:
    wanted = [read.chip for read in reads]
    hashes = {chip.scene.sha256 for chip in wanted}
    scenes = {scene.sha256: scene for scene in Scene.objects.filter(project_id=archive.project_id, sha256__in=hashes)}
    xs, ys = {chip.x for chip in wanted}, {chip.y for chip in wanted}
    near = Chip.objects.filter(scene__in=scenes.values(), x__in=xs, y__in=ys).select_related("scene")
    stored = {chip.key: chip for chip in near}

    renewed = False
    for chip in wanted:
        read, chip.scene = chip.scene, scenes.setdefault(chip.scene.sha256, chip.scene)
        chip.scene.project_id = archive.project_id
        renewed |= _renew(chip.scene, read)
    if _move_chips(reads, stored) or renewed:
        note_changes(archive.project_id)
    chips = {chip.key: stored.get(chip.key, chip) for chip in wanted}

    _widen_scenes([(chip.scene, chip.footprint) for chip in wanted if chip.footprint])
    Scene.objects.bulk_create(scene for scene in scenes.values() if scene.pk is None)
    Chip.objects.bulk_create(chip for chip in chips.values() if chip.pk is None)
    return chips


def _renew(scene: Scene, read: Scene) -> bool:
    """For a scene that has gained a band, a metadata file, a STAC item or a lattice. A bare copy erases nothing."""
    facts = read.sensor_id, read.taken or scene.taken, read.properties or scene.properties, read.width, read.height
    if facts == (scene.sensor_id, scene.taken, scene.properties, scene.width, scene.height):
        return False

    scene.sensor_id, scene.taken, scene.properties, scene.width, scene.height = facts
    if scene.pk:
        scene.save(update_fields=["sensor", "taken", "properties", "width", "height"])
    return bool(scene.pk)


def _move_chips(reads: Sequence[Read], stored: Mapping[str, Chip]) -> bool:
    """For stored chips whose world file or STAC item now puts them elsewhere."""
    moved = []
    for read in reads:
        chip = stored.get(read.chip.key)
        if chip and read.chip.footprint not in (None, chip.footprint):
            chip.footprint = read.chip.footprint
            moved.append(chip)
            if read.position == 0:
                read.chip.scene.west = None  # Its box starts anew.
    return bool(Chip.objects.bulk_update(moved, ["footprint"]))


def _widen_scenes(placed: Sequence[tuple[Scene, dict[str, Any]]]) -> None:
    for scene, footprint in placed:
        boxes = [shape(footprint).bounds, *([attrgetter(*BOX)(scene)] if scene.west is not None else [])]
        scene.west, scene.south = np.min(boxes, axis=0)[:2].tolist()
        scene.east, scene.north = np.max(boxes, axis=0)[2:].tolist()
    Scene.objects.bulk_update({scene for scene, _ in placed if scene.pk}, BOX)


def _advance(reads: Sequence[Read]) -> dict[int, str]:
    """Notes how far each file has got. Returns those that have ended without a chip, with that cause."""
    latest = {read.file.id: read for read in reads}
    whole = [file for file, read in latest.items() if len(read.cut) == 1]
    File.objects.filter(id__in=whole).update(state=File.State.READY, windows=1, windows_done=1)

    for file, read in latest.items():
        if len(read.cut) > 1:
            state = File.State.READY if read.position + 1 == len(read.cut) else File.State.PENDING
            File.objects.filter(id=file).update(state=state, windows=len(read.cut), windows_done=read.position + 1)

    _count_clouded(reads)
    ended_bare = [file for file, read in latest.items() if read.is_left_out and read.position + 1 == len(read.cut)]
    in_use = Item.windows.filter(file_id__in=ended_bare, retired=False).values("file_id")
    bare = File.objects.filter(id__in=ended_bare).exclude(id__in=in_use)
    return {file: CLOUDED if clouded else NO_DATA for file, clouded in bare.values_list("id", "clouded")}


def _count_clouded(reads: Sequence[Read]) -> None:
    begun = [read.file.id for read in reads if read.position == 0 and read.file.clouded]
    File.objects.filter(id__in=begun).update(clouded=0)
    for file, count in Counter(read.file.id for read in reads if read.is_clouded).items():
        File.objects.filter(id=file).update(clouded=F("clouded") + count)


def _skip(archive: Archive, problems: Mapping[int, str]) -> None:
    for file, problem in problems.items():
        File.objects.filter(id=file).update(state=File.State.SKIPPED, problem=problem, windows_done=F("windows"))
    retire_items(archive, list(problems))
