"""The first stage of an ingest: which of an archive's files are new or have changed."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import TypeVar

from retrieval.imagery.archives import Entry, open_archive
from workbench.catalog.models import Archive, File
from workbench.errors import Refusal
from workbench.jobs.progress import Progress

STAGE = "Looking for images"
BATCH = 900

T = TypeVar("T")


def list_files(archive: Archive, progress: Progress) -> None:
    """Reads names and sizes only. A file that was skipped before gets another try."""
    archive.files.filter(state=File.State.SKIPPED, items=None).delete()

    seen = 0
    for entries in _batches(open_archive(archive.location).entries()):
        _note(archive, entries)
        seen += len(entries)
        progress.report(STAGE, seen)

    if not seen:
        raise Refusal(f"There are no JPEG, PNG, WebP or TIFF images in {archive.location.name}.")
    if archive.prefix is None:
        archive.prefix = _prefix(archive)
        archive.save(update_fields=["prefix"])


def _note(archive: Archive, entries: list[Entry]) -> None:
    by_path = {entry.path: entry for entry in entries}
    # The state is checked here: as a condition, it leads SQLite to walk all of the archive's files.
    known = archive.files.filter(path__in=by_path).values_list("path", "stamp", "state")
    ready = {path: stamp for path, stamp, state in known if state == File.State.READY}

    changed = [
        File(
            archive=archive,
            path=entry.path,
            stamp=entry.stamp,
            turn=int.from_bytes(hashlib.sha256(entry.path.encode()).digest()[:7]),
            state=File.State.SKIPPED if entry.problem else File.State.PENDING,
            problem=entry.problem,
        )
        for entry in by_path.values()
        if ready.get(entry.path) != entry.stamp
    ]
    File.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["archive", "path"], update_fields=["stamp", "state", "problem"]
    )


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
