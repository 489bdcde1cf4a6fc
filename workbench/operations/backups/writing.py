"""Writes an installation to one zip, as it stood at one moment, while people go on working."""

import json
import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from workbench.errors import Refusal
from workbench.files import replacing
from workbench.operations.backups.holdings import Holdings
from workbench.operations.backups.layout import FORMAT, MANIFEST, tables_in
from workbench.operations.backups.rows import write_rows
from workbench.projects.models import Project
from workbench.snapshots import one_moment


def back_up(path: Path) -> list[Path]:
    """Returns what the installation has lost already. That is no reason to keep its votes from being saved."""
    if not Project.objects.exists():
        raise Refusal(f"There is no project to back up in {settings.HOME}. Check TERRASIFT_HOME and DATABASE_URL.")
    if path.exists():
        raise Refusal(f"{path} exists. Name a new file.")

    try:
        # Private, since it holds the hashes of passwords.
        with replacing(path, mode=0o600) as out, ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as backup:
            manifest: dict[str, object] = {"format": FORMAT, "created": timezone.now().isoformat()}
            with one_moment():
                manifest["migrations"] = sorted(MigrationRecorder(connection).applied_migrations())
                manifest["rows"], holdings = _add_tables(backup), Holdings.now()
            holdings.pull()
            manifest["files"] = _add_files(backup, holdings.files)
            backup.writestr(MANIFEST, json.dumps(manifest, indent=1))
    except OSError as error:
        raise Refusal(f"Cannot write the backup {path}: {error}") from error
    return holdings.missing


def _add_tables(backup: ZipFile) -> dict[str, int]:
    counts = {}
    for name, model in tables_in(apps).items():
        with backup.open(name, "w", force_zip64=True) as out:
            counts[name] = write_rows(model, out)
    return counts


def _add_files(backup: ZipFile, paths: list[Path]) -> int:
    """Uncompressed, since images and vectors hardly shrink."""
    for path in paths:
        entry = ZipInfo(path.relative_to(settings.HOME).as_posix())
        with path.open("rb") as file, backup.open(entry, "w", force_zip64=True) as out:
            shutil.copyfileobj(file, out)
    return len(paths)
