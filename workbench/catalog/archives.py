"""Adds a folder or zip to a project, and queues its ingest."""

import os
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils.translation import gettext_noop

from retrieval.errors import InputError
from retrieval.imagery.addresses import is_address
from retrieval.imagery.archives import open_archive
from retrieval.imagery.files import digest
from retrieval.wording import _, verbatim
from workbench import storage
from workbench.catalog.models import Archive, File, Item
from workbench.catalog.sources import check_holds_imagery
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.queueing import queue_job
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.projects.projects import create_project, free_name

INGEST = "ingest"
PLAIN_FOLDER_NAMES = {
    "catalog",
    "collection",
    "data",
    "image",
    "imagery",
    "images",
    "img",
    "imgs",
    "photos",
    "pictures",
    "tiles",
}
FILES_TO_PROVE_A_MOVE = 8


def checked_path(given: str | Path) -> Path:
    """The full path of something that can be ingested. Quotes come with Windows's "Copy as path"."""
    if is_address(str(given)):
        raise Refusal(_("An address cannot be added. Save its STAC file or image, and add that."))

    path = Path(os.path.expanduser(str(given).strip('"'))).resolve()  # noqa: PTH111 - keeps an unknown ~name
    if os.fsencode(path).decode(errors="replace") != str(path):
        raise Refusal(_("The path %(path)s is not valid UTF-8. Rename it.", path=ascii(str(path))))
    check_holds_imagery(path, called=str(path))
    return path


@transaction.atomic
def start_ingest(*, project: Project, path: Path, vectors: Path | None = None) -> Job:
    archive = _holder_of(project, path)
    if archive is None:
        archive = _moved_to(project, path) or Archive(project=project)
        archive.path = _stored(path)
    if archive.pk is None:
        log_change(project.id, gettext_noop("Added the imagery in %(name)s."), name=path.name)
    archive.listed = False
    archive.save()

    title, options = verbatim(archive.location.name), {"vectors": str(vectors)} if vectors else {}
    return queue_job(project=project, kind=INGEST, subject=archive.id, title=title, options=options)


def project_around(path: Path, *, encoder: str = "") -> Project:
    """The project that already reads `path`, or a new one named after it."""
    if known := Archive.objects.filter(path=_stored(path)).select_related("project").order_by("id").first():
        return known.project
    if moved := next((project for project in Project.objects.all() if _moved_to(project, path)), None):
        return moved

    name = path.name if path.is_dir() else path.stem
    return create_project(
        name=free_name(path.parent.name if name.lower() in PLAIN_FOLDER_NAMES else name), encoder=encoder
    )


def skipped_files(project: Project) -> QuerySet[File]:
    return File.objects.filter(archive__project=project, state=File.State.SKIPPED).select_related("archive")


def clouded_chips(project: Project) -> int:
    """How many were left out."""
    return File.objects.filter(archive__project=project, clouded__gt=0).aggregate(all=Sum("clouded", default=0))["all"]


def _stored(path: Path) -> str:
    return path.relative_to(settings.HOME).as_posix() if path.is_relative_to(settings.HOME) else str(path)


def _holder_of(project: Project, path: Path) -> Archive | None:
    """The archive at `path`, or else the nearest that holds it: a file is one item, however it is reached."""
    is_zip = path.is_file() and path.suffix.lower() == ".zip"
    places = [_stored(place) for place in ([path] if is_zip else [path, *path.parents])]
    return min(project.archives.filter(path__in=places), key=lambda archive: places.index(archive.path), default=None)


def _moved_to(project: Project, path: Path) -> Archive | None:
    """An archive that is gone from its place, and whose images are found under `path` by their hashes."""
    for archive in project.archives.all():
        is_elsewhere = storage.is_shared() and not Path(archive.path).is_absolute()
        if not (is_elsewhere or archive.location.exists()):
            items = Item.windows.filter(file__archive=archive, retired=False)
            hashes = dict(items.values_list("file_id", "chip__scene__sha256").distinct()[:FILES_TO_PROVE_A_MOVE])
            found = [_holds(path, file.hashed_paths, hashes[file.id]) for file in File.objects.filter(id__in=hashes)]
            if 2 * sum(found) > len(found):
                return archive
    return None


def _holds(path: Path, names: list[str], sha256: str) -> bool:
    try:
        return digest(open_archive(path), names) == sha256
    except InputError:
        return False
