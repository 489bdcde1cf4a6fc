"""The first stage of an ingest: which of an archive's files are new or have changed."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import TypeVar

from django.db import transaction

from retrieval.imagery.archives import Entry, open_archive
from retrieval.imagery.rasters import is_one_scene, is_raster
from workbench.catalog.items import retire_items
from workbench.catalog.models import Archive, File
from workbench.errors import Refusal
from workbench.jobs.progress import Progress

STAGE = "Looking for images"
GONE = "The file is gone, or has become a band of a larger scene. Its labels are kept."
BATCH = 900

T = TypeVar("T")


def list_files(archive: Archive, progress: Progress) -> None:
    """Reads names and sizes only. A file that was skipped before gets another try."""
    archive.files.filter(state=File.State.SKIPPED, items=None).delete()
    unseen = set(archive.files.values_list("id", flat=True))

    seen = 0
    for entries in _batches(_own_entries(archive)):
        unseen -= _note(archive, entries)
        seen += len(entries)
        progress.report(STAGE, seen)

    # An empty folder is more likely a disk that is not mounted than imagery that was deleted.
    if not seen and next(open_archive(archive.location).entries(), None) is None:
        raise Refusal(f"There are no JPEG, PNG, WebP or TIFF images in {archive.location.name}.")
    for gone in _batches(unseen):
        _note_gone(archive, gone)

    if archive.prefix is None:
        archive.prefix = _prefix(archive)
        archive.save(update_fields=["prefix"])


def _own_entries(archive: Archive) -> Iterator[Entry]:
    """Less those of a subfolder that was added first, and has its items already."""
    others = (other.location for other in archive.project.archives.exclude(id=archive.id))
    inner = [path.relative_to(archive.location).as_posix() for path in others if path.is_relative_to(archive.location)]
    starts = tuple(f"{path}/" for path in inner)

    contents = open_archive(archive.location)
    for entry in contents.entries():
        if f"{entry.path}/".startswith(starts):
            continue
        if entry.parts and not is_one_scene(contents, entry.parts):
            yield from (Entry(part, contents.stamp(part)) for part in entry.parts if is_raster(part, ()))
        else:
            yield entry


@transaction.atomic
def _note_gone(archive: Archive, files: list[int]) -> None:
    File.objects.filter(id__in=files, items=None).delete()
    File.objects.filter(id__in=files).update(state=File.State.SKIPPED, problem=GONE)
    retire_items(archive, files)


def _note(archive: Archive, entries: list[Entry]) -> set[int]:
    """Returns the ids of the files that were known before."""
    by_path = {entry.path: entry for entry in entries}
    # The state is checked here: as a condition, it leads SQLite to walk all of the archive's files.
    known = archive.files.filter(path__in=by_path).values_list("id", "path", "stamp", "state")
    in_hand = {path: stamp for _, path, stamp, state in known if state != File.State.SKIPPED}

    changed = [
        File(
            archive=archive,
            path=entry.path,
            parts=entry.parts,
            stamp=entry.stamp,
            turn=int.from_bytes(hashlib.sha256(entry.path.encode()).digest()[:7]),
            state=File.State.SKIPPED if entry.problem else File.State.PENDING,
            problem=entry.problem,
        )
        for entry in by_path.values()
        if in_hand.get(entry.path) != entry.stamp
    ]
    fields = ["parts", "stamp", "state", "problem", "windows_done"]
    File.objects.bulk_create(changed, update_conflicts=True, unique_fields=["archive", "path"], update_fields=fields)
    return {file for file, *_ in known}


def _prefix(archive: Archive) -> str:
    """Nothing, unless a name would then repeat another archive's: then the folder's own name."""
    others = list(archive.project.archives.exclude(id=archive.id).exclude(prefix=None))
    folder = archive.location.name if archive.location.is_dir() else archive.location.stem

    choices = ("" if number == 0 else f"{folder}/" if number == 1 else f"{folder}-{number}/" for number in count())
    return next(prefix for prefix in choices if not any(_clashes(archive, prefix, other) for other in others))


def _clashes(archive: Archive, prefix: str, other: Archive) -> bool:
    theirs = other.prefix or ""
    for paths in _batches(archive.files.values_list("path", flat=True).iterator()):
        names = (prefix + path for path in paths)
        if other.files.filter(path__in=[name[len(theirs) :] for name in names if name.startswith(theirs)]).exists():
            return True
    return False


def _batches(values: Iterable[T]) -> Iterator[list[T]]:
    iterator = iter(values)
    while batch := list(islice(iterator, BATCH)):
        yield batch
