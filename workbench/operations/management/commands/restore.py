from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from workbench.catalog.models import Archive
from workbench.commands import TerrasiftCommand, migrate
from workbench.operations.backups.restoring import restore
from workbench.projects.models import Project


class Command(TerrasiftCommand):
    help = "Makes a new installation from a backup, on SQLite or PostgreSQL."
    migrates_first = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="what `backup` wrote")

    def handle(self, *, file: Path, **options: Any) -> None:
        created = restore(file)
        migrate()

        names = ", ".join(Project.objects.order_by("name").values_list("name", flat=True))
        self.stdout.write(f"Restored into {settings.HOME}, as of {created[:16].replace('T', ' ')} UTC: {names}.")
        for archive in Archive.objects.select_related("project").order_by("id"):
            if not archive.location.exists():
                self.stdout.write(
                    f"{archive.project.name}: {archive.location} is not here. Ingest its new place to relink it."
                )
