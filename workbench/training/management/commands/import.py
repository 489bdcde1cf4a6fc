from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand, opened_upload
from workbench.inputs import validated
from workbench.projects.projects import project_named
from workbench.training.importing import import_captions
from workbench.training.serializers import CaptionImportInput

NAMES_TOLD = 20


class Command(TerrasiftCommand):
    help = "Adds captions, with their splits, to items that are already ingested."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file", type=Path, help="caption JSON, as RSICD and LEVIR-CC have it")

    def handle(self, *, project: str, file: Path, **options: Any) -> None:
        found = project_named(project)
        with opened_upload(file) as upload:
            done = import_captions(project=found, **validated(CaptionImportInput, {"file": upload}))

        for name in done.unmatched[:NAMES_TOLD]:
            self.tell(f"No item, or several, for {name}")
        self.stdout.write(
            f"{found.name}: {done.captions} new captions for {done.items} items, {len(done.unmatched)} unmatched."
        )
