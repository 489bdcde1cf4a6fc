from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from retrieval.encoders import find_checkpoint
from retrieval.given_vectors import read_given_vectors
from retrieval.tables.roles import FILES
from workbench.catalog.archives import checked_path, skipped_files, start_ingest
from workbench.catalog.models import Cutting, File
from workbench.catalog.rasters_api import CuttingInput
from workbench.catalog.redoing import set_cutting
from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.inputs import validated
from workbench.jobs.foreground import run_in_foreground
from workbench.jobs.models import Job
from workbench.projects.projects import encoder_name, existing_or_new, find_project
from workbench.scales.switching import finish_scales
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
        parser.add_argument("--encoder", default="", help="for a new project: a CLIP or SigLIP hub name or folder")

    def handle(self, *, project: str, path: str, vectors: Path | None, encoder: str, **options: Any) -> None:
        location = checked_path(path)
        cutting = _cutting(options["chip"]) if options["chip"] else None
        metadata = examine_path(options["metadata"], options | {"kind": FILES}) if options["metadata"] else None
        if metadata:
            require_answers(metadata)
        if vectors:
            # Refused before anything is stored: a new project would keep an encoder that does not fit them.
            vectors = vectors.resolve()
            known = find_project(project)
            read_given_vectors(vectors, find_checkpoint(known.encoder if known else encoder_name(encoder)))

        found = existing_or_new(name=project, encoder=encoder)
        before = found.items.count()

        def start() -> Job:
            if cutting:
                set_cutting(project=found, **cutting)
            job = start_ingest(project=found, path=location, vectors=vectors)
            if metadata:
                earlier = found.tables.filter(archive=job.subject, name=metadata.name).first()
                add_table(project=found, examined=metadata, in_use=True, replaces=earlier, archive_id=job.subject)
            return job

        job = run_in_foreground(start)
        if cutting:
            finish_ingests(found)  # The project's other archives are cut again too.

        skipped = skipped_files(found).filter(archive_id=job.subject).order_by("path")
        for file in skipped.iterator():
            self.tell(f"Skipped {file.path}: {file.problem}")
        if skipped.exists() and not File.objects.filter(archive_id=job.subject, state=File.State.READY).exists():
            raise Refusal(f"No image in {location} could be read.")

        added, searchable = found.items.count() - before, found.items.filter(retired=False).count()
        self.stdout.write(f"{found.name}: {added} added, {skipped.count()} skipped, {searchable} searchable.")
        if metadata and metadata.rows:
            missed = unmatched(found.id, FILES, metadata.rows, job.subject)
            for remark in remarks(metadata.preview, missed):
                self.tell(remark)
            self.stdout.write(summary(metadata.name, metadata.preview, missed))
        finish_scales(found)


def _cutting(text: str) -> dict[str, Any]:
    unit = Cutting.Unit.METRES if text.lower().endswith("m") else Cutting.Unit.PIXELS
    return validated(CuttingInput, {"size": text.lower().removesuffix("m").removesuffix("px"), "unit": unit})
