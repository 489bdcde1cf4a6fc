"""What an ingest does for pairs between listing an archive's files and reading them."""

from collections.abc import Mapping
from itertools import batched

from django.db import transaction

from retrieval.change.folders import is_set_of_pairs
from retrieval.change.lattices import Lattice
from retrieval.wording import _
from workbench.catalog.archives import start_ingest
from workbench.catalog.models import Archive, File, Item
from workbench.catalog.vector_sets import ROWS_IN_A_QUERY
from workbench.errors import Refusal
from workbench.jobs.progress import Progress
from workbench.locks import exclusive
from workbench.pairs.aligning import Alignment, alignments
from workbench.pairs.couples import couples_of
from workbench.pairs.unmatched import NO_PARTNER


def prepare(archive: Archive, progress: Progress, *, has_given_vectors: bool) -> None:
    project = archive.project
    if not project.of_pairs:
        _recognise_pairs(archive)
    if not project.of_pairs:
        _realign(archive, {})
        return

    # One archive's scenes can decide the lattice of another's.
    with exclusive(f"aligning-{project.id}"):
        couples = couples_of(project)
        if not has_given_vectors:
            _realign(archive, alignments(project, couples, progress))

    unread = archive.files.filter(state=File.State.PENDING, items=None, alignment__isnull=True)
    coupled = {file for couple in couples for file in couple[1:]}
    lone = set(unread.values_list("id", flat=True)) - coupled
    for some in batched(lone, ROWS_IN_A_QUERY, strict=False):
        File.objects.filter(id__in=some).update(state=File.State.SKIPPED, problem=NO_PARTNER)

    # A table can join one of these files to one that another archive left unread.
    left = File.objects.filter(archive__project=project, state=File.State.SKIPPED, problem=NO_PARTNER)
    _ingest_others(archive, coupled.intersection(left.values_list("id", flat=True)))


def _recognise_pairs(archive: Archive) -> None:
    """Only when it is first read: someone may since have chosen single images."""
    is_new = not Item.windows.filter(file__archive=archive).exists()
    if not (is_new and is_set_of_pairs(list(archive.files.values_list("path", flat=True)))):
        return

    project = archive.project
    if project.items.exists() or project.queries.exists():
        raise Refusal(
            _(
                "%(name)s holds before/after pairs, and this project is of single images. Add it to a new project.",
                name=archive.location.name,
            )
        )
    project.of_pairs = True
    project.save(update_fields=["of_pairs"])


@transaction.atomic
def _realign(archive: Archive, wanted: Mapping[int, Alignment]) -> None:
    """A file whose lattice changes is read again, in whichever archive it is."""
    files = File.objects.filter(archive__project_id=archive.project_id).exclude(state=File.State.SKIPPED)
    stored = dict(files.filter(alignment__isnull=False).values_list("id", "alignment"))

    moved = []
    for file in stored.keys() | wanted.keys():
        old, new = stored.get(file), wanted.get(file)
        if not (old and new) or Lattice.from_json(old) != Lattice.from_json(new):
            moved.append(file)
            files.filter(id=file).update(alignment=new, state=File.State.PENDING, windows_done=0)
        elif old.get("for") != new.get("for"):
            files.filter(id=file).update(alignment=new)

    _ingest_others(archive, set(moved))


def _ingest_others(archive: Archive, files: set[int]) -> None:
    """The project's other archives that hold any of these files."""
    for other in archive.project.archives.exclude(id=archive.id):
        if files and not files.isdisjoint(other.files.values_list("id", flat=True)):
            start_ingest(project=archive.project, path=other.location)
