from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from labeling.formats import FORMATS
from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.exports.exporting import log_export
from workbench.exports.writing import peoples_labels, write_labels
from workbench.jobs.progress import Progress
from workbench.projects.projects import project_named
from workbench.review.disputes import open_disputes


class Command(TerrasiftCommand):
    help = "Writes a project's labels to a folder."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--format", choices=list(FORMATS), type=str.lower, default="jsonl")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        parser.add_argument("--model-labels", action="store_true", help="add the model's labels, brought up to date")

    def handle(self, *, project: str, format: str, out: Path, model_labels: bool, **options: Any) -> None:
        found = project_named(project)
        try:
            written = write_labels(
                project=found, format=format, model_labels=model_labels, folder=out, progress=Progress()
            )
        except OSError as error:
            raise Refusal(f"Cannot write to the folder {out}: {error.strerror}.") from error

        log_export(found, format=format, model_labels=model_labels)
        if disputes := open_disputes(found).filter(match=None).count():
            self.tell(f"Left out, as open disputes: {disputes}.")
        if doubted := peoples_labels(found).filter(disputed=True).count():
            self.tell(f"Written, though they wait for an expert: {doubted}.")
        self.stdout.write(f"{out / FORMATS[format].file_name}: {written} labels.")
