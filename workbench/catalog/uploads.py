"""Keeps uploaded images and zips in the home folder, and ingests them from there."""

import hashlib
import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from filelock import FileLock

from retrieval.errors import InputError
from retrieval.imagery.archives import is_imagery
from workbench.catalog.archives import checked_path, start_ingest
from workbench.errors import Refusal
from workbench.files import replacing
from workbench.jobs.models import Job
from workbench.projects.models import Project

MAX_NAME_BYTES = 240


def ingest_uploads(*, project: Project, files: Sequence[UploadedFile]) -> list[Job]:
    """Loose images share one folder. Each zip is an archive of its own. Other files are passed over."""
    files = [file for file in files if is_imagery(str(file.name))]
    for file in files:
        _check_name(str(file.name))

    root = settings.HOME / "uploads" / str(project.id)
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / ".lock"):
        zips = [_keep_zip(file, root / "zips") for file in files if _is_zip(file)]
        images = [_keep(file, root / "uploads") for file in files if not _is_zip(file)]

    archives = dict.fromkeys([*zips, *(image.parent for image in images)])
    return [start_ingest(project=project, path=path) for path in archives]


def _check_name(name: str) -> None:
    if len(name.encode()) > MAX_NAME_BYTES:
        raise Refusal(f"The name {name[:30]}… is longer than {MAX_NAME_BYTES} bytes.")


def _is_zip(file: UploadedFile) -> bool:
    return str(file.name).lower().endswith(".zip")


def _keep_zip(file: UploadedFile, folder: Path) -> Path:
    path = _keep(file, folder)
    try:
        return checked_path(path)
    except (Refusal, InputError) as error:
        path.unlink()
        raise Refusal(str(error).replace(str(path), str(file.name))) from error


def _keep(file: UploadedFile, folder: Path) -> Path:
    """Never overwrites: other content under a known name gets a number, and the same content is kept once."""
    name, digest = Path(str(file.name)), _digest(file)
    for number in count(1):
        path = folder / (name if number == 1 else f"{name.stem} ({number}){name.suffix}")
        if not path.exists():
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
