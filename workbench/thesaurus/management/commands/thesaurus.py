import csv
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.projects.projects import project_named
from workbench.thesaurus.entries import import_entries


class Command(TerrasiftCommand):
    help = "Adds the terms of a table to a project's thesaurus. With no file, prints the thesaurus as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file", nargs="?", type=Path, help="with the columns term, synonyms and circumstances")

    def handle(self, *, project: str, file: Path | None, **options: Any) -> None:
        found = project_named(project)
        if not file:
            rows = ((one.term, "; ".join(one.synonyms), one.circumstances) for one in found.entries.order_by("id"))
            csv.writer(self.stdout, lineterminator="\n").writerows([("term", "synonyms", "circumstances"), *rows])
        elif not file.is_file():
            raise Refusal(f"{file} is not a file.")
        else:
            with file.open("rb") as opened:
                done = import_entries(found, file=opened)
            self.stdout.write(f"{done.added} added, {done.extended} extended")
