"""Puts an export in its place only once it is whole: into a folder, or as a zip."""

import os
import shutil
import tempfile
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from django.utils.translation import gettext_noop

from labeling.formats.cards import CARD
from labeling.formats.folders import Folder
from labeling.formats.jsonl import LABELS
from labeling.formats.manifests import MANIFEST, read_manifest
from workbench.errors import Refusal
from workbench.exports.choices import Selection
from workbench.exports.writing import About, write_export
from workbench.files import PARTIAL, digest_of, replacing
from workbench.jobs.progress import Progress

PACKING = gettext_noop("Packing the files")
PACKED_ALREADY = (".jpg", ".tif", ".tar", ".parquet")


def export_to_folder(selection: Selection, out: Path, progress: Progress) -> About:
    """It replaces an earlier export of the same project and format that nobody has edited, and no other file."""
    earlier = _earlier_export(selection, out)
    _check_free(out, [LABELS, CARD, MANIFEST], earlier)

    with _building(out) as folder:
        about = write_export(selection, folder, progress)
        _check_free(out, _names(folder), earlier)

        # The manifest goes first and comes last, so that what a kill leaves has none.
        for name in earlier:
            _remove(out, name)
        for name in _names(folder):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (folder.root / name).rename(out / name)
    return about


def export_to_zip(selection: Selection, path: Path, progress: Progress) -> About:
    with _building(path.parent) as folder:
        about = write_export(selection, folder, progress)
        with replacing(path) as out, ZipFile(out, "w") as archive:
            for done, name in enumerate(_names(folder)):
                progress.report(PACKING, done, len(folder.checksums))
                _pack(folder.root / name, name, archive)
    return about


@contextmanager
def _building(out: Path) -> Iterator[Folder]:
    """Hidden inside `out`, and so on its disk."""
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(PARTIAL, ".", out) as scratch:
            yield Folder(Path(scratch))
    finally:
        if is_new and not any(out.iterdir()):
            out.rmdir()


def _names(folder: Folder) -> Iterator[str]:
    yield from (name for name, _ in folder.checksums)
    yield MANIFEST


def _earlier_export(selection: Selection, out: Path) -> dict[str, None]:
    """The names of its files, the manifest's first."""
    manifest = read_manifest(out)
    if manifest is None:
        return {}

    made = manifest.get("project"), manifest.get("choices", {}).get("format")
    if made != (selection.project.name, selection.choices.format):
        raise Refusal(f"{out} holds another export: {made[0]} as {made[1]}. Name another folder.")

    there = [name for name in manifest["files"] if (out / name).resolve().is_relative_to(out.resolve())]
    there = [name for name in there if (out / name).is_file()]
    if edited := next((name for name in there if digest_of(out / name) != manifest["files"][name]), None):
        raise Refusal(f"{out / edited} has been edited since it was exported. Move it, or name another folder.")
    return dict.fromkeys([MANIFEST, *there])


def _check_free(out: Path, names: Iterable[str], earlier: Container[str]) -> None:
    folders: set[Path] = set()
    for name in names:
        if name not in earlier and os.path.lexists(out / name):
            raise Refusal(f"{out / name} is in the way. Move it, or name another folder.")
        folders.add((out / name).parent)

    if file := next((path for folder in folders for path in (folder, *folder.parents) if path.is_file()), None):
        raise Refusal(f"{file} is in the way. Move it, or name another folder.")


def _remove(out: Path, name: str) -> None:
    (out / name).unlink(missing_ok=True)
    with suppress(OSError):  # at the first that still holds something
        for folder in Path(name).parents[:-1]:
            (out / folder).rmdir()


def _pack(path: Path, name: str, archive: ZipFile) -> None:
    """With no time of its own, so that the same files make the same zip. The disk need not hold them twice."""
    entry = ZipInfo(name)
    entry.file_size, entry.external_attr, entry.compress_level = path.stat().st_size, 0o644 << 16, 1
    entry.compress_type = ZIP_STORED if name.endswith(PACKED_ALREADY) else ZIP_DEFLATED
    with path.open("rb") as file, archive.open(entry, "w") as out:
        shutil.copyfileobj(file, out)
    path.unlink()
