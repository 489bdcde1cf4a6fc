from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from workbench.changemaps.serializers import ChangeMapInput
from workbench.changemaps.writing import map_bytes
from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.files import replacing
from workbench.inputs import validated
from workbench.projects.projects import project_named
from workbench.search.command_line import add_search_options, asked_by

KINDS = {".tif": "geotiff", ".tiff": "geotiff", ".geojson": "geojson", ".json": "geojson"}


class Command(TerrasiftCommand):
    help = "Scores every pair against a search or a query, and writes a map of it."

    def add_arguments(self, parser: CommandParser) -> None:
        add_search_options(parser)
        parser.add_argument("--query", metavar="ID", help="score by this query's labels and learner")
        parser.add_argument("--threshold", metavar="SCORE", help="from 0 to 1: 0.6 for a search, and 0.5 for a query")
        parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="ends in .tif or .geojson")

    def handle(self, *, project: str, out: Path, **options: Any) -> None:
        if out.suffix.lower() not in KINDS:
            raise Refusal("The name after --out must end in .tif or .geojson.")

        found, given = project_named(project), {name: options[name] for name in ("query", "threshold") if options[name]}
        asked = validated(ChangeMapInput, {**asked_by(found, options), **given, "kind": KINDS[out.suffix.lower()]})
        parts = map_bytes(found, **asked)
        try:
            with replacing(out) as file:
                file.writelines(parts)
        except OSError as error:
            raise Refusal(f"Cannot write {out}: {error.strerror}.") from error
        self.stdout.write(str(out))
