from argparse import BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from labeling.consensus import Source
from labeling.formats import FORMATS
from labeling.formats.cards import LEFT_OUT
from labeling.formats.samples import Imagery
from workbench.commands import TerrasiftCommand, given
from workbench.errors import Refusal
from workbench.exports.delivering import export_to_folder
from workbench.exports.exporting import note_export
from workbench.exports.previews import preview_of
from workbench.exports.serializers import selection_in
from workbench.jobs.foreground import shown_progress
from workbench.projects.models import Project
from workbench.projects.projects import project_named

MAPS = ("geojson", "geopackage")


class Command(TerrasiftCommand):
    help = "Writes a project's labels to a folder. What is not chosen is as suits the format."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--format", choices=list(FORMATS), type=str.lower, default="jsonl")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        parser.add_argument("--dry-run", action="store_true", help="print the counts, and write nothing")

        what = parser.add_argument_group("which labels").add_argument
        what("--query", action="append", default=[], help="only this query or class set, by its text or id; repeatable")
        what("--source", action="append", dest="sources", choices=[one.value for one in Source], help="repeatable")
        what("--model-labels", action="store_true", help="add the model's labels, brought up to date")
        what("--least-confidence", type=float, metavar="0..1")
        what("--rejected", action=BooleanOptionalAction, help="with the rejected ones, or matches only")
        what("--disputed", action="store_true", help="with the labels that wait for an expert")

        how = parser.add_argument_group("what goes with them").add_argument
        how("--captions", action=BooleanOptionalAction)
        how("--model-captions", action="store_true", help="with the captions by models that nobody has reviewed")
        how("--images", choices=[one.value for one in Imagery], help="as shown, with all bands, or not copied")
        how("--splits", metavar="80/10/10", help="percentages for training, validation and the test, or none")
        how("--seed", type=int, help="of the splits")
        how("--vectors", action="store_true")
        how("--votes", action="store_true", help="every vote and ruling")
        how("--real-names", action="store_true", help="in place of pseudonyms")
        how("--licence", "--license", help="the imagery's, for the data card. The project keeps it")

    def handle(self, *, project: str, out: Path, query: list[str], dry_run: bool, **options: Any) -> None:
        found = project_named(project)
        asked = given(options)
        selection = selection_in(found, {**asked, "queries": [one for name in query for one in _named(found, name)]})
        if dry_run:
            counts = ", ".join(f"{count} {what}" for what, count in vars(preview_of(selection)).items())
            self.stdout.write(f"{counts} left out.")
            return

        try:
            with shown_progress() as progress:
                about = export_to_folder(selection, out.expanduser(), progress)
        except OSError as error:
            raise Refusal(f"Cannot write to the folder {out}: {error.strerror or error}.") from error

        note_export(selection)
        self._report(out, about)

    def _report(self, out: Path, about: dict[str, Any]) -> None:
        counts = about["counts"]
        for cause, count in about["left_out"].items():
            if count:
                self.tell(f"{LEFT_OUT[cause]}, left out: {count}.")
        if counts["unplaced"] and about["choices"]["format"] in MAPS:
            self.tell(f"Items with no place, which no map will show: {counts['unplaced']}.")

        captions = f" and {counts['captions']} captions" if counts["captions"] else ""
        splits = ", ".join(f"{count} {split}" for split, count in counts["splits"].items())
        self.stdout.write(
            f"{out}: {counts['labels']} labels{captions} of {counts['items']} items{splits and f' ({splits})'}."
        )


def _named(project: Project, name: str) -> list[int]:
    queries = project.queries.filter(replaced_by=None).order_by("id").values_list("id", "text", "class_set__name")
    found = [one for one, *names in queries if name.casefold() in (text.casefold() for text in names if text)]
    if found := found or [one for one, *_ in queries if str(one) == name]:
        return found

    known = ", ".join(f"{one} {text[:40]!r}" for one, text, _ in queries[:20]) or "none"
    raise Refusal(f"{project.name} has no query or class set {name!r}. Its queries are: {known}.")
