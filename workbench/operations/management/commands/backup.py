from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from workbench.catalog.models import Archive
from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.operations.backups.layout import is_kept
from workbench.operations.backups.writing import back_up


class Command(TerrasiftCommand):
    help = "Writes all projects, people, votes and vectors to one zip. The server may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, such as terrasift.zip")

    def handle(self, *, file: Path, **options: Any) -> None:
        missing = back_up(file)
        self.stdout.write(f"Wrote {file} ({file.stat().st_size / 10**6:,.1f} MB).")
        for place in sorted({archive.location for archive in Archive.objects.all() if not is_kept(archive.path)}):
            self.stdout.write(f"The imagery in {place} is read in place, so keep a copy of it too.")
        if missing:
            raise Refusal(f"The backup is not whole. These are gone from the home: {', '.join(map(str, missing))}.")
