"""Makes a new installation from a backup, on either database."""

import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.apps.registry import Apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from workbench import storage
from workbench.belonging import check_belonging
from workbench.commands import migrate
from workbench.errors import Refusal, first_line
from workbench.files import files_in, replacing
from workbench.operations.backups.holdings import Holdings
from workbench.operations.backups.layout import FOLDERS, FORMAT, MANIFEST, is_kept, tables_in
from workbench.operations.backups.rows import read_rows
from workbench.projects.models import Person, Project

UNFINISHED = "restoring.json"
START_ANEW = "Set TERRASIFT_HOME to a new folder, and DATABASE_URL, if you use it, to an empty database."
# zipfile raises RuntimeError for an entry that is encrypted, or marked so.
DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, TypeError, ValueError, IntegrityError)


def restore(path: Path) -> str:
    """May leave the database at the backup's migrations. Returns when the backup was made."""
    try:
        with ZipFile(path) as backup:
            if MANIFEST not in backup.namelist():
                raise Refusal(f"{path} is not a Terrasift backup.")

            manifest, files = json.loads(backup.read(MANIFEST)), _files_of(backup)
            if len(files) != manifest["files"]:
                raise ValueError(f"it has {len(files)} of its {manifest['files']} files")

            _check_unused()
            apps = _make_tables(manifest)
            check_belonging()
            with _unpacked(backup, files), transaction.atomic():
                _fill_tables(backup, apps, manifest["rows"])
                if storage.is_shared():  # Before the commit, so that no row names a file that only this home has.
                    migrate()
                    Holdings.now().push()
    except DAMAGE as error:
        raise Refusal(f"{path} is damaged, or is not a Terrasift backup: {first_line(error)}") from error
    except (OSError, DataError) as error:
        raise Refusal(f"Cannot restore {path}: {first_line(error)}") from error
    return str(manifest["created"])


def _files_of(backup: ZipFile) -> list[str]:
    return [name for name in backup.namelist() if is_kept(name) and ".." not in Path(name).parts and name[-1] != "/"]


def _check_unused() -> None:
    if _has_rows():
        raise Refusal(f"This installation has people or projects, and a restore replaces nothing. {START_ANEW}")

    _remove_unfinished()
    if found := next((file for folder in FOLDERS for file in files_in(settings.HOME / folder)), None):
        raise Refusal(f"This home holds {found}, and a restore replaces nothing. {START_ANEW}")


def _has_rows() -> bool:
    tables = connection.introspection.table_names()
    return any(model._meta.db_table in tables and model.objects.exists() for model in (Project, Person))


def _make_tables(manifest: dict[str, Any]) -> Apps:
    """As they were when the backup was made, so that the usual migrations can bring its rows up to date."""
    executor = MigrationExecutor(connection)
    wanted = {(app, name) for app, name in manifest["migrations"]}
    if manifest["format"] > FORMAT or wanted - set(executor.loader.graph.nodes):
        raise Refusal("A newer Terrasift made this backup. Upgrade this one, and restore again.")

    if set(executor.loader.applied_migrations) - wanted:
        raise Refusal(f"This database has tables that are newer than the backup. {START_ANEW}")

    graph = executor.loader.graph
    latest = [key for key in sorted(wanted) if not any(child.key in wanted for child in graph.node_map[key].children)]
    steps = dict.fromkeys(key for last in latest for key in graph.forwards_plan(last))
    plan = [(graph.nodes[key], False) for key in steps if key not in executor.loader.applied_migrations]
    return executor.migrate(latest, plan).apps


@contextmanager
def _unpacked(backup: ZipFile, files: list[str]) -> Iterator[None]:
    """The files stay only if the block brings in their rows. A list of them outlives a kill, for the next try."""
    with replacing(settings.HOME / UNFINISHED) as out:
        out.write(json.dumps(files).encode())
    try:
        for name in files:
            with backup.open(name) as file, replacing(settings.HOME / name) as out:
                shutil.copyfileobj(file, out)
        yield
    finally:
        if not _has_rows():
            _remove_unfinished()
        (settings.HOME / UNFINISHED).unlink(missing_ok=True)


def _remove_unfinished() -> None:
    listing = settings.HOME / UNFINISHED
    for name in json.loads(listing.read_bytes()) if listing.exists() else []:
        (settings.HOME / name).unlink(missing_ok=True)


def _fill_tables(backup: ZipFile, apps: Apps, counts: dict[str, int]) -> None:
    """In any order, since foreign keys are checked at the end."""
    tables = tables_in(apps)
    for name, model in tables.items():
        with backup.open(name) as lines:
            if read_rows(model, lines) != counts[name]:
                raise ValueError(f"{name} does not have {counts[name]} rows")

    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
