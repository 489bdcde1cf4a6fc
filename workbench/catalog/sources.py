"""Opens what an archive holds, and what its STAC files name."""

from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from retrieval.imagery.archives import open_archive
from retrieval.imagery.entries import FORMAT_NAMES, Entry
from retrieval.imagery.files import Files
from retrieval.imagery.rasters import Raster, open_raster
from retrieval.imagery.regridding import Regridded
from retrieval.imagery.remote import LocalOrRemote, Remote
from retrieval.imagery.stac import scenes_in, stac_files
from retrieval.wording import _
from workbench.catalog.addresses import allowed_prefixes
from workbench.catalog.models import Archive, File
from workbench.errors import Refusal


def uploads_folder() -> Path:
    return settings.HOME / "uploads"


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
