"""Keeps uploaded images and zips in the home folder, and ingests them from there."""

import hashlib
import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from retrieval.errors import InputError
from retrieval.imagery.entries import READABLE_SUFFIXES, is_imagery, is_json
from retrieval.imagery.stac import is_stac
from retrieval.wording import _, cleaned
from workbench import storage
from workbench.catalog.archives import checked_path, start_ingest
from workbench.catalog.sources import holds_imagery, uploads_folder
from workbench.errors import Refusal
from workbench.files import replacing
from workbench.jobs.models import Job
from workbench.locks import exclusive
from workbench.projects.models import Project

MAX_NAME_BYTES = 240


def uploads_of(project_id: int) -> Path:
    return uploads_folder() / str(project_id)


def ingest_uploads(*, project: Project, files: Sequence[UploadedFile]) -> list[Job]:
    """Loose images and STAC files share one folder. Each zip is an archive of its own. Other files are passed over."""
    files = [file for file in files if is_imagery(str(file.name)) or (is_json(str(file.name)) and is_stac(file))]
    for file in files:
        check_name(str(file.name))

    root = uploads_of(project.id)
    root.mkdir(parents=True, exist_ok=True)
    with exclusive(f"uploads-{project.id}"):
        zips = [_keep_zip(file, root / "zips") for file in files if _is_zip(file)]
        images = [_keep(file, root / "uploads") for file in files if not _is_zip(file)]
        for path in (*zips, *images):
            storage.push(path)

    # A world file or a metadata file may well come a request ahead of its image.
    has_images = any(image.suffix.lower() in READABLE_SUFFIXES for image in images)
    loose = (
        [images[0].parent] if images and (has_images or holds_imagery(storage.pull_folder(images[0].parent))) else []
    )
    return [start_ingest(project=project, path=path) for path in dict.fromkeys(zips + loose)]


def check_name(name: str) -> None:
    if len(name.encode()) > MAX_NAME_BYTES:
        raise Refusal(_("The name %(name)s… is longer than %(most)s bytes.", name=name[:30], most=MAX_NAME_BYTES))


def _is_zip(file: UploadedFile) -> bool:
    return str(file.name).lower().endswith(".zip")


def _keep_zip(file: UploadedFile, folder: Path) -> Path:
    path = _keep(file, folder)
    try:
        return checked_path(path)
    except (Refusal, InputError) as error:
        path.unlink()
        raise Refusal(cleaned(str(error), lambda text: text.replace(str(path), str(file.name)))) from error


def _keep(file: UploadedFile, folder: Path) -> Path:
    """Never overwrites: other content under a known name gets a number, and the same content is kept once."""
    file.seek(0)
    name, digest = Path(str(file.name)), _digest(file)
    for number in count(1):
        path = folder / (name if number == 1 else f"{name.stem} ({number}){name.suffix}")
        if not storage.pull(path).exists():
            with replacing(path) as out:
                file.seek(0)
                shutil.copyfileobj(file, out)
            break
        with path.open("rb") as kept:
            if _digest(kept) == digest:
                break
    return path


def _digest(stream: Any) -> bytes:
    return hashlib.file_digest(stream, "sha256").digest()
