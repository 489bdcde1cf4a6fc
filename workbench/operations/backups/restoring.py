"""Makes a new installation from a backup, on either database."""

import json
import shutil
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.apps.registry import Apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from workbench.errors import Refusal
from workbench.files import replacing
from workbench.operations.backups.layout import FOLDERS, FORMAT, MANIFEST, is_kept, tables_in
from workbench.operations.backups.rows import read_rows
from workbench.projects.models import Person, Project


def restore(path: Path) -> str:
    """Leaves the database at the backup's migrations. Returns when the backup was made."""
    try:
        with ZipFile(path) as backup, TemporaryDirectory(prefix="restoring-", dir=settings.HOME) as scratch:
            if MANIFEST not in backup.namelist():
                raise Refusal(f"{path} is not a Terrasift backup.")

            manifest = json.loads(backup.read(MANIFEST))
            apps = _make_tables(manifest)
            _unpack_files(backup, Path(scratch))
            # All at once, so that a restore that fails leaves nothing, and can be run again.
            with transaction.atomic():
                _fill_tables(backup, apps, manifest["rows"])
                for folder in Path(scratch).iterdir():
                    folder.rename(settings.HOME / folder.name)
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError, IntegrityError) as error:
        raise Refusal(f"{path} is damaged, or is not a Terrasift backup: {_first_line(error)}") from error
    except (OSError, DataError) as error:
        raise Refusal(f"Cannot restore {path}: {_first_line(error)}") from error
    return str(manifest["created"])


def _make_tables(manifest: dict[str, Any]) -> Apps:
    """As they were when the backup was made, so that the usual migrations can bring its rows up to date."""
    executor = MigrationExecutor(connection)
    wanted = {(app, name) for app, name in manifest["migrations"]}
    if manifest["format"] > FORMAT or wanted - set(executor.loader.graph.nodes):
        raise Refusal("A newer Terrasift made this backup. Upgrade this one, and restore again.")

    tables = connection.introspection.table_names()
    is_used = any(model._meta.db_table in tables and model.objects.exists() for model in (Project, Person))
    has_files = any((settings.HOME / folder).exists() for folder in FOLDERS)
    if is_used or has_files or set(executor.loader.applied_migrations) - wanted:
        raise Refusal(
            "This installation has been used, and a restore replaces nothing. "
            "Set TERRASIFT_HOME to a new folder, and DATABASE_URL, if you use it, to an empty database."
        )

    graph = executor.loader.graph
    latest = [key for key in sorted(wanted) if not any(child.key in wanted for child in graph.node_map[key].children)]
    steps = dict.fromkeys(key for last in latest for key in graph.forwards_plan(last))
    plan = [(graph.nodes[key], False) for key in steps if key not in executor.loader.applied_migrations]
    return executor.migrate(latest, plan).apps


def _unpack_files(backup: ZipFile, folder: Path) -> None:
    for name in backup.namelist():
        if is_kept(name) and ".." not in Path(name).parts and not name.endswith("/"):
            with backup.open(name) as file, replacing(folder / name) as out:
                shutil.copyfileobj(file, out)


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


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
