from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.db.models import Max

from retrieval.encoders import find_checkpoint
from retrieval.given_vectors import read_given_vectors
from retrieval.tables.roles import FILES
from workbench.catalog.archives import INGEST, checked_path, skipped_files, start_ingest
from workbench.catalog.models import Cutting, File
from workbench.catalog.rasters_api import CuttingInput
from workbench.catalog.redoing import set_cutting
from workbench.catalog.remote_encoders import located
from workbench.commands import TerrasiftCommand, opened_upload
from workbench.errors import Refusal
from workbench.inputs import validated
from workbench.jobs.foreground import finish_followers, run_in_foreground
from workbench.jobs.models import Job
from workbench.pairs.couples import unmatched_rows
from workbench.pairs.serializers import PairsInput
from workbench.pairs.switching import set_pairs
from workbench.pairs.unmatched import unmatched_files
from workbench.projects.models import Project
from workbench.projects.projects import encoder_name, existing_or_new, find_project
from workbench.tables.command_line import (
    add_reading_options,
    examine_path,
    finish_ingests,
    remarks,
    require_answers,
    summary,
)
from workbench.tables.tables import add_table
from workbench.tables.unmatched import unmatched


class Command(TerrasiftCommand):
    help = "Adds imagery to a project, and returns when all is searchable. Run again, it does only what is missing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project", help="made if it is new")
        parser.add_argument("path", help="a folder or a zip of images or raster scenes")
        parser.add_argument("--metadata", type=Path, help="a table with a row for each file")
        add_reading_options(parser)
        parser.add_argument("--vectors", type=Path, help="an .npz with the arrays files, vectors and model")
        parser.add_argument("--chip", help="the side of a raster's chips, in pixels (256) or in metres (500m)")
        pairs = "compare dates, also of scenes that overlap. A TABLE has the columns before and after"
        parser.add_argument("--pairs", nargs="?", const="", metavar="TABLE", help=pairs)
        parser.add_argument("--encoder", default="", help="for a new project: a CLIP or SigLIP hub name or folder")

    def handle(self, *, project: str, path: str, vectors: Path | None, encoder: str, **options: Any) -> None:
        location = checked_path(path)
        cutting = _cutting(options["chip"]) if options["chip"] else None
        metadata = examine_path(options["metadata"], options | {"kind": FILES}) if options["metadata"] else None
        if metadata:
            require_answers(metadata)
        pairs = _pairs(options["pairs"]) if options["pairs"] is not None else None
        if vectors:
            # Refused before anything is stored: a new project would keep an encoder that does not fit them.
            vectors = vectors.resolve()
            known = find_project(project)
            read_given_vectors(vectors, find_checkpoint(located(known.encoder) if known else encoder_name(encoder)))

        found = existing_or_new(name=project, encoder=encoder)
        last = found.items.aggregate(last=Max("id", default=0))["last"]

        def start() -> Job:
            if cutting:
                set_cutting(project=found, **cutting)
            if pairs:
                set_pairs(project=found, **pairs)
            job = start_ingest(project=found, path=location, vectors=vectors)
            if metadata:
                earlier = found.tables.filter(archive=job.subject, name=metadata.name).first()
                add_table(project=found, examined=metadata, in_use=True, replaces=earlier, archive_id=job.subject)
            return job

        job = run_in_foreground(start)
        found.refresh_from_db()
        if cutting or found.of_pairs:
            finish_ingests(found)  # The project's other archives may be cut again too.

        skipped = skipped_files(found).filter(archive_id=job.subject).order_by("path")
        for file in skipped.iterator():
            self.tell(f"Skipped {file.path}: {file.problem}")
        self._tell_unmatched(found)
        if skipped.exists() and not File.objects.filter(archive_id=job.subject, state=File.State.READY).exists():
            raise Refusal(f"No image in {location} could be {'paired' if found.of_pairs else 'read'}.")

        verb = "pairs added" if found.of_pairs else "added"
        added, searchable = found.items.filter(id__gt=last).count(), found.items.filter(retired=False).count()
        self.stdout.write(f"{found.name}: {added} {verb}, {skipped.count()} skipped, {searchable} searchable.")
        if metadata and metadata.rows:
            missed = unmatched(found.id, FILES, metadata.rows, job.subject)
            for remark in remarks(metadata.preview, missed):
                self.tell(remark)
            self.stdout.write(summary(metadata.name, metadata.preview, missed))
        finish_followers(found, INGEST)

    def _tell_unmatched(self, project: Project) -> None:
        for file in unmatched_files(project).filter(state=File.State.READY).order_by("path").iterator():
            self.tell(f"In no pair, {file.path}: {file.problem}")
        for row in unmatched_rows(project):
            self.tell(f"Line {row.line} of the table of pairs does not fit two files: {row.before}, {row.after}")


def _pairs(table: str) -> dict[str, Any]:
    if not table:
        return validated(PairsInput, {})
    with opened_upload(Path(table)) as file:
        return validated(PairsInput, {"table": file})


def _cutting(text: str) -> dict[str, Any]:
    unit = Cutting.Unit.METRES if text.lower().endswith("m") else Cutting.Unit.PIXELS
    return validated(CuttingInput, {"size": text.lower().removesuffix("m").removesuffix("px"), "unit": unit})
