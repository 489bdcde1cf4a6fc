"""The storage that a team's machines share: a folder, or a bucket.

Everything reads and writes its own home. What must be shared is pushed once it is written, and pulled before it is
read. With no shared storage the home is all there is, and pushing and pulling do nothing.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage, storages
lazy from botocore.exceptions import BotoCoreError, ClientError

from workbench.files import PARTIAL, files_in, replacing

# A file's stamp has its time, and must be the same on every machine.
STEADY_TIME = (10**9, 10**9)
MARK = "terrasift_storage"  # the file that says whose it is


class StorageError(OSError):
    """It may answer again later."""


class SharedFolder(FileSystemStorage):
    """A file is replaced whole, as in a bucket."""

    def path(self, name: str) -> str:
        # A share that is not mounted leaves an empty folder.
        if not Path(self.location, "" if name == MARK else MARK).exists():
            raise StorageError(f"The shared folder {self.location} is not there, or is not mounted")
        return super().path(name)

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def delete(self, name: str) -> None:
        if not Path(self.path(name)).is_dir():
            super().delete(name)

    def _save(self, name: str, content: File) -> str:
        with replacing(Path(self.path(name))) as out:
            out.writelines(content.chunks())
        return name


def is_shared() -> bool:
    return bool(settings.STORAGE_URL)


def push(place: Path) -> None:
    """A file, or a folder with all that is in it."""
    for path in files_in(place) if is_shared() else ():
        with path.open("rb") as file:
            store(path, file)
        os.utime(path, STEADY_TIME)


def store(path: Path, content: IO[bytes]) -> None:
    with _storage() as storage:
        storage.save(_name(path), File(content))


def pull(path: Path, *, again: bool = False) -> Path:
    """One file, if the storage has it. `again` is for one that may have changed there."""
    if is_shared() and (again or not path.exists()):
        with suppress(FileNotFoundError), stored(path) as file, replacing(path) as out:
            shutil.copyfileobj(file, out)
            out.flush()
            os.utime(out.name, STEADY_TIME)
    return path


def pull_folder(folder: Path) -> Path:
    for path in listing(folder):
        pull(path)
    return folder


@contextmanager
def stored(path: Path) -> Iterator[IO[bytes]]:
    with _storage() as storage, storage.open(_name(path)) as file:
        yield file


def listing(folder: Path) -> list[Path]:
    """The files that the storage has under a folder."""
    if not is_shared():
        return []

    folders, files = list[str](), list[str]()
    with _storage() as storage, suppress(FileNotFoundError, NotADirectoryError):
        folders, files = storage.listdir(_name(folder))
    own = [folder / name for name in files if not name.endswith(PARTIAL)]
    return own + [path for name in folders for path in listing(folder / name)]


def remove(*places: Path) -> None:
    """Files or folders, from the storage and this home. Other machines keep their copies."""
    for place in places:
        for path in (listing(place) or [place]) if is_shared() else ():
            with _storage() as storage:
                storage.delete(_name(path))
        remove_copy(place)


def remove_copy(place: Path) -> None:
    if place.is_dir():
        shutil.rmtree(place, ignore_errors=True)
    else:
        place.unlink(missing_ok=True)


def check() -> None:
    if is_shared():
        with _storage() as storage:
            storage.listdir("")


@contextmanager
def _storage() -> Iterator[Storage]:
    try:
        yield storages["shared"]
    except (BotoCoreError, ClientError) as error:
        raise StorageError(f"The storage is not answering as it should: {error}") from error


def _name(path: Path) -> str:
    return path.relative_to(settings.HOME).as_posix()
