"""An export that is kept on the server, for the pages and the API."""

import shutil
from dataclasses import asdict

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_noop

from retrieval.wording import _
from workbench import storage
from workbench.errors import Refusal
from workbench.exports.choices import Choices, Selection
from workbench.exports.models import Export
from workbench.files import digest_of
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.projects.access import require
from workbench.projects.changes import log_change
from workbench.projects.models import Person, Project, Role
lazy from workbench.exports.delivering import export_to_zip

EXPORT = "export"


@transaction.atomic
def start_export(selection: Selection, *, author: Person) -> Export:
    project, format = selection.project, selection.choices.format
    asked = {"format": format, "choices": asdict(selection.choices), "file_name": f"{project.name}-{format}.zip"}
    export = Export.objects.create(project=project, author=author, **asked)
    export.job = queue_job(project=project, kind=EXPORT, subject=export.id, title=_("%(format)s export", format=format))
    export.save(update_fields=["job"])
    note_export(selection)
    return export


def note_export(selection: Selection) -> None:
    """In the log. The project keeps the licence for the next one."""
    project, choices = selection.project, selection.choices
    Project.objects.filter(id=project.id).update(licence=choices.licence)
    if choices.has_model_labels:
        words = gettext_noop("Exported the labels as %(format)s, with the model’s.")
    else:
        words = gettext_noop("Exported the labels as %(format)s.")
    log_change(project.id, words, format=choices.format)


def export_step(job: Job, progress: Progress) -> bool:
    export = Export.objects.select_related("project").get(id=job.subject)
    if export.labels is None:
        shutil.rmtree(export.path.parent, ignore_errors=True)  # what a kill has left
        about = export_to_zip(Selection(export.project, Choices(**export.choices)), export.path, progress)
        storage.push(export.path)

        export.summary = {**about["counts"], "left_out": about["left_out"]}
        export.labels, export.sha256 = about["counts"]["labels"], digest_of(export.path)
        export.save(update_fields=["summary", "labels", "sha256"])
    return True


def remove_export(export: Export) -> None:
    if export.job and export.job.is_active:
        raise Refusal(_("Cancel this export first."), status=409)

    with transaction.atomic():
        Export.objects.filter(id=export.id).delete()
        Job.objects.filter(kind=EXPORT, subject=export.id).delete()
        log_change(export.project_id, gettext_noop("Deleted the export %(name)s."), name=export.file_name)
    storage.remove(export.path.parent)


def export_for(request: HttpRequest, export_id: int) -> Export:
    export = get_object_or_404(Export.objects.select_related("job", "project"), id=export_id)
    require(request, export.project_id, Role.ADMIN)
    return export
