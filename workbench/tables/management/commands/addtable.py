import json
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from retrieval.tables.cells import as_text
from retrieval.tables.roles import KINDS
from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.projects.models import Project
from workbench.projects.projects import existing_or_new, find_project
from workbench.tables import command_line
from workbench.tables.models import Table
from workbench.tables.previews import Examined
from workbench.tables.serializers import PreviewOutput
from workbench.tables.tables import add_table, cut_by_polygons, stop_cutting
from workbench.tables.unmatched import unmatched


class Command(TerrasiftCommand):
    help = "Adds a table of files' attributes, of zones or of observations to a project, and puts it to use."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project", help="made if it is new")
        parser.add_argument("file", type=Path)
        parser.add_argument("--kind", choices=KINDS, help="suggested from the columns if it is left out")
        command_line.add_reading_options(parser)
        parser.add_argument("--replace", action="store_true", help="take the place of the last table of this name")
        parser.add_argument(
            "--chips", choices=["polygons", "squares"], help="cut one chip for each polygon, or undo that"
        )
        parser.add_argument("--preview", action="store_true", help="show how it would be read, and store nothing")
        parser.add_argument("--json", action="store_true", help="print the API's preview")

    def handle(self, *, project: str, file: Path, preview: bool, **options: Any) -> None:
        examined = command_line.examine_path(file, options)
        if preview:
            self._show(find_project(project), examined, as_json=options["json"], in_full=True)
        command_line.require_answers(examined)

        if not preview:
            table = _add(project, examined, replace=options["replace"], chips=options["chips"])
            if table.cuts_chips or options["chips"]:
                command_line.finish_ingests(table.project)
            self._show(table.project, examined, as_json=options["json"], in_full=False)

    def _show(self, project: Project | None, examined: Examined, *, as_json: bool, in_full: bool) -> None:
        preview, rows = examined.preview, examined.rows
        missed = unmatched(project.id, preview["kind"], rows) if project and rows else None
        if as_json:
            self.stdout.write(json.dumps(PreviewOutput({**preview, "unmatched": missed}).data))
            return

        for remark in command_line.remarks(preview, missed):
            self.tell(remark)
        self.stdout.write(command_line.summary(examined.name, preview, missed))
        for position, column in enumerate(preview["columns"] if in_full else ()):
            cells = " | ".join(as_text(row["cells"][position]) for row in preview["first_rows"])
            self.stdout.write(f"  {column['name']} ({column['role']}, {column['type']}): {cells}")


@transaction.atomic
def _add(name: str, examined: Examined, *, replace: bool, chips: str | None) -> Table:
    project = existing_or_new(name=name)
    old = project.tables.filter(name=examined.name, turn__isnull=False).order_by("turn").last() if replace else None
    if replace and not old:
        raise Refusal(f"{project.name} has no table named {examined.name} to replace.")

    table = add_table(project=project, examined=examined, in_use=True, replaces=old)
    return (cut_by_polygons if chips == "polygons" else stop_cutting)(table) if chips else table
