"""The first stage of an ingest: which of an archive's files are new or have changed."""

from collections.abc import Iterator, Sequence
from itertools import batched, count

from django.db import transaction

from retrieval.change.folders import turn_of
from retrieval.imagery.archives import open_archive
from retrieval.imagery.entries import Entry, is_json
from retrieval.imagery.rasters import has_own_place, is_one_scene, is_raster
from retrieval.imagery.world_files import NO_PRJ
from retrieval.wording import _
from workbench.catalog.items import retire_items
from workbench.catalog.models import Archive, File
from workbench.catalog.sources import check_holds_imagery, entries_of
from workbench.jobs.progress import Progress

STAGE = _("Looking for images")
GONE = _("The file is gone, or has become a band of a larger scene. Its labels are kept.")
BATCH = 900


def list_files(archive: Archive, progress: Progress) -> None:
    """Reads names, sizes, STAC files and the headers of band files. A file that was skipped gets another try."""
    archive.files.filter(state=File.State.SKIPPED, items=None).delete()
    unseen = set(archive.files.values_list("id", flat=True))

    seen = 0
    for entries in batched(_own_entries(archive), BATCH, strict=False):
        unseen -= _note(archive, entries)
        seen += len(entries)
        progress.report(STAGE, seen)

    # An empty folder is more likely a disk that is not mounted than imagery that was deleted.
    if not seen:
        check_holds_imagery(archive.location, called=archive.location.name)
    for gone in batched(unseen, BATCH, strict=False):
        _note_gone(archive, gone)

    if archive.prefix is None:
        archive.prefix = _prefix(archive)
        archive.save(update_fields=["prefix"])


def _own_entries(archive: Archive) -> Iterator[Entry]:
    """Less those of a subfolder or STAC file that was added first, and has its items already."""
    others = archive.project.archives.exclude(id=archive.id)
    inner = {
        other.location.relative_to(archive.location): other
        for other in others
        if other.location.is_relative_to(archive.location)
    }
    starts = tuple(f"{path.as_posix()}/" for path in inner)
    described = {
        name
        for path, other in inner.items()
        if is_json(path.name)
        for own in other.files.values_list("path", flat=True)
        for name in (own, (path.parent / own).as_posix())
    }

    contents = open_archive(archive.location)
    for entry in entries_of(archive):
        if f"{entry.path}/".startswith(starts) or ((entry.stac or entry.problem) and entry.path in described):
            continue
        if entry.problem == NO_PRJ and has_own_place(contents, entry.parts[0]):
            continue
        if entry.parts and not entry.stac and not is_one_scene(contents, entry.parts):
            yield from (Entry(part, contents.stamp(part)) for part in entry.parts if is_raster(part, ()))
        else:
            yield entry


@transaction.atomic
def _note_gone(archive: Archive, files: Sequence[int]) -> None:
    File.objects.filter(id__in=files, items=None).delete()
    File.objects.filter(id__in=files).update(state=File.State.SKIPPED, problem=GONE, clouded=0)
    retire_items(archive, files)


def _note(archive: Archive, entries: Sequence[Entry]) -> set[int]:
    """Returns the ids of the files that were known before."""
    by_path = {entry.path: entry for entry in entries}
    # The state is checked here: as a condition, it leads SQLite to walk all of the archive's files.
    known = archive.files.filter(path__in=by_path).values_list("id", "path", "stamp", "stac", "state")
    in_hand = {path: (stamp, stac) for _, path, stamp, stac, state in known if state != File.State.SKIPPED}

    changed = [
        File(
            archive=archive,
            path=entry.path,
            parts=entry.parts,
            stac=entry.stac,
            stamp=entry.stamp,
            turn=turn_of(entry.path),
            state=File.State.SKIPPED if entry.problem else File.State.PENDING,
            problem=entry.problem,
        )
        for entry in by_path.values()
        if in_hand.get(entry.path) != (entry.stamp, entry.stac)
    ]
    # A file with a problem keeps what its items are read by.
    for files, more in (
        ([file for file in changed if file.problem], []),
        ([file for file in changed if not file.problem], ["parts", "stac"]),
    ):
        fields = ["stamp", "state", "problem", "windows_done", *more]
        File.objects.bulk_create(files, update_conflicts=True, unique_fields=["archive", "path"], update_fields=fields)
    retire_items(archive, [file for file, path, *_ in known if by_path[path].problem])
    return {file for file, *_ in known}


def _prefix(archive: Archive) -> str:
    """Nothing, unless a name would then repeat another archive's: then the folder's own name."""
    others = list(archive.project.archives.exclude(id=archive.id).exclude(prefix=None))
    folder = archive.location.name if archive.location.is_dir() else archive.location.stem

    choices = ("" if number == 0 else f"{folder}/" if number == 1 else f"{folder}-{number}/" for number in count())
    return next(prefix for prefix in choices if not any(_clashes(archive, prefix, other) for other in others))


def _clashes(archive: Archive, prefix: str, other: Archive) -> bool:
    theirs = other.prefix or ""
    for paths in batched(archive.files.values_list("path", flat=True).iterator(), BATCH, strict=False):
        names = (prefix + path for path in paths)
        if other.files.filter(path__in=[name[len(theirs) :] for name in names if name.startswith(theirs)]).exists():
            return True
    return False
