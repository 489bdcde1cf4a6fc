from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from retrieval.encoders import find_checkpoint
from retrieval.given_vectors import read_given_vectors
from workbench.catalog.archives import checked_path, skipped_files, start_ingest
from workbench.catalog.models import File
from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.jobs.foreground import run_in_foreground
from workbench.projects.projects import encoder_name, existing_or_new, find_project


class Command(TerrasiftCommand):
    help = "Adds imagery to a project, and returns when all is searchable. Run again, it does only what is missing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project", help="made if it is new")
        parser.add_argument("path", help="a folder or a zip of JPEG, PNG, WebP or TIFF images")
        parser.add_argument("--vectors", type=Path, help="an .npz with the arrays files, vectors and model")
        parser.add_argument("--encoder", default="", help="for a new project: a CLIP or SigLIP hub name or folder")

    def handle(self, *, project: str, path: str, vectors: Path | None, encoder: str, **options: Any) -> None:
        location = checked_path(path)
        if vectors:
            # Refused before anything is stored: a new project would keep an encoder that does not fit them.
            vectors = vectors.resolve()
            known = find_project(project)
            read_given_vectors(vectors, find_checkpoint(known.encoder if known else encoder_name(encoder)))

        found = existing_or_new(name=project, encoder=encoder)
        before = found.items.count()

        job = run_in_foreground(lambda: start_ingest(project=found, path=location, vectors=vectors))

        skipped = skipped_files(found).filter(archive_id=job.subject).order_by("path")
        for file in skipped.iterator():
            self.tell(f"Skipped {file.path}: {file.problem}")
        if skipped.exists() and not File.objects.filter(archive_id=job.subject, state=File.State.READY).exists():
            raise Refusal(f"No image in {location} could be read.")

        added, searchable = found.items.count() - before, found.items.filter(retired=False).count()
        self.stdout.write(f"{found.name}: {added} added, {skipped.count()} skipped, {searchable} searchable.")
