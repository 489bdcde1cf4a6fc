"""Opens what an archive holds, and what its STAC files name."""

from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from retrieval.imagery.addresses import is_address
from retrieval.imagery.archives import open_archive
from retrieval.imagery.entries import FORMAT_NAMES, Entry
from retrieval.imagery.files import Files
from retrieval.imagery.rasters import Raster, open_raster
from retrieval.imagery.regridding import Regridded
from retrieval.imagery.remote import LocalOrRemote, Remote
from retrieval.imagery.stac import scenes_in, stac_files
from retrieval.wording import _
from workbench import storage
from workbench.catalog.addresses import allowed_prefixes
from workbench.catalog.models import Archive, File
from workbench.errors import Refusal


def uploads_folder() -> Path:
    return settings.HOME / "uploads"


def pull_archive(archive: Archive, file: File | None = None) -> None:
    """An upload may have come to another machine. With a `file`, only what that is read from."""
    if not storage.is_shared() or Path(archive.path).is_absolute():
        return

    place = archive.location
    if place.suffix.lower() == ".zip":
        storage.pull(place)
    elif file and not file.stac:
        for part in file.parts or [file.path]:
            storage.pull(place / part)
    elif not (file and all(is_address(path) or (place / path).exists() for path in file.hashed_paths)):
        storage.pull_folder(place)


def entries_of(archive: Archive) -> Iterator[Entry]:
    return scenes_in(open_archive(archive.location), Remote(allowed_prefixes()), uploads_folder())


def files_of(archive: Archive, *, remote: bool = True) -> Files:
    """Only what a STAC item describes can be remote, so other files spare the query."""
    contents = open_archive(archive.location)
    return LocalOrRemote(contents, Remote(allowed_prefixes())) if remote else contents


def raster_in(files: Files, file: File) -> Raster:
    raster = open_raster(files, file.path, file.parts, file.description)
    return Regridded(raster, lattice.canvas) if (lattice := file.lattice) else raster


def holds_imagery(path: Path) -> bool:
    contents = open_archive(path)
    return any(contents.entries()) or any(stac_files(contents))


def check_holds_imagery(path: Path, *, called: str) -> None:
    if not holds_imagery(path):
        raise Refusal(
            _("There are no %(formats)s images and no STAC files in %(name)s.", formats=FORMAT_NAMES, name=called)
        )
