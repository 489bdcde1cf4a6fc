"""An export that is kept on the server, for the pages and the API."""

import hashlib
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext_noop

from retrieval.wording import _
from workbench.exports.models import Export
from workbench.exports.writing import write_labels
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.projects.changes import log_change
from workbench.projects.models import Person, Project

EXPORT = "export"


@transaction.atomic
def start_export(*, project: Project, author: Person, format: str, model_labels: bool = False) -> Export:
    export = Export.objects.create(project=project, author=author, format=format, model_labels=model_labels)
    export.job = queue_job(project=project, kind=EXPORT, subject=export.id, title=_("%(format)s export", format=format))
    export.save(update_fields=["job"])
    log_export(project, format=format, model_labels=model_labels)
    return export


def log_export(project: Project, *, format: str, model_labels: bool) -> None:
    if model_labels:
        log_change(project.id, gettext_noop("Exported the labels as %(format)s, with the model’s."), format=format)
    else:
        log_change(project.id, gettext_noop("Exported the labels as %(format)s."), format=format)


def export_step(job: Job, progress: Progress) -> bool:
    export = Export.objects.select_related("project").get(id=job.subject)
    if export.labels is None:
        export.labels = write_labels(
            project=export.project,
            format=export.format,
            model_labels=export.model_labels,
            folder=export.path.parent,
            progress=progress,
        )
        export.sha256 = digest_of(export.path)
        export.save(update_fields=["labels", "sha256"])
    return True


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
