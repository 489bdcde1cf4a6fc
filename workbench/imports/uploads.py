"""An import that runs as a job, for the pages and the API."""

import shutil
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext_noop

from retrieval.wording import _, packed
from workbench import storage
from workbench.catalog.uploads import check_name
from workbench.errors import Refusal
from workbench.files import replacing
from workbench.imports.models import Import
from workbench.imports.serializers import OptionsInput, options_in
from workbench.inputs import validated
from workbench.jobs.models import ACTIVE, Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.projects.access import require
from workbench.projects.changes import acting
from workbench.projects.models import Person, Project, Role
lazy from workbench.imports.importing import run_import
lazy from workbench.imports.taking import Request

IMPORT = "import"
KEPT_FOR, STALE_REMOVED = timedelta(days=7), 20


def start_import(*, project: Project, author: Person, file: Sequence[UploadedFile], **options: Any) -> Import:
    for stale in (
        project.imports.filter(created__lt=timezone.now() - KEPT_FOR)
        .exclude(job__state__in=ACTIVE)
        .order_by("-id")[:STALE_REMOVED]
    ):
        storage.remove(stale.folder)

    uploads = {str(one.name): one for one in file}
    new = Import(
        project=project, author=author, files=sorted(uploads, key=lambda name: not name.lower().endswith(".shp"))
    )
    for name, upload in uploads.items():
        check_name(name)
        with replacing(new.folder / name) as out:
            shutil.copyfileobj(upload, out)
    storage.push(new.folder)
    return _queue(new, options)


@transaction.atomic
def run_again(earlier: Import, options: Mapping[str, Any]) -> Import:
    """What `options` leaves out stays as it was."""
    found = Import.objects.select_for_update(no_key=True).get(id=earlier.id)
    if found.job and found.job.is_active:
        raise Refusal(_("This import is still running."), status=409)
    if found.is_finished:
        raise Refusal(_("This import is finished."), status=409)
    return _queue(found, {**validated(OptionsInput, found.options), **options})


@transaction.atomic
def _queue(one: Import, options: Mapping[str, Any]) -> Import:
    one.options, one.report = OptionsInput(options).data, None
    one.save()
    one.job = queue_job(project=one.project, kind=IMPORT, subject=one.id, title=gettext_noop("Import"))
    one.save(update_fields=["job"])
    return one


def import_step(job: Job, progress: Progress) -> bool:
    one = Import.objects.select_related("project", "author").get(id=job.subject)
    if one.report is None:
        paths = [storage.pull(one.folder / name) for name in one.files]
        if not all(path.exists() for path in paths):
            raise Refusal(_("The file is no longer on the server. Upload it again."))

        with acting(one.author):
            request = Request(one.project, one.author, paths, *options_in(one.options))
            one.report = packed(run_import(request, progress))
        one.save(update_fields=["report"])

    if one.is_finished:
        storage.remove(one.folder)
    return True


def import_for(request: HttpRequest, import_id: int) -> Import:
    found = get_object_or_404(Import.objects.select_related("job", "project"), id=import_id)
    require(request, found.project_id, Role.ADMIN)
    return found
