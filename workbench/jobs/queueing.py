"""Starts, cancels and revives jobs."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from retrieval.wording import _
from workbench.errors import Refusal
from workbench.jobs.models import ACTIVE, Job, State
from workbench.jobs.tasks import send
from workbench.projects.models import Project

STALLED_AFTER = timedelta(seconds=20)


def queue_job(*, project: Project, kind: str, subject: int, title: str, options: dict[str, Any] | None = None) -> Job:
    """A subject has one job. Queuing it again takes it from whoever had it, dead or alive.

    `title` is translated when it is shown, so wrap a user's text in `verbatim`.
    """
    fresh = {"state": State.QUEUED, "lease": None, "touched": timezone.now(), "error": "", "seconds_left": None}
    defaults = {**fresh, "project": project, "title": title, "options": options or {}, "stage": ""}
    job, _ = Job.objects.update_or_create(kind=kind, subject=subject, defaults=defaults)
    _send_on_commit(job)
    return job


def cancel(job: Job) -> Job:
    Job.objects.filter(id=job.id, state__in=ACTIVE).update(state=State.CANCELLED, lease=None, seconds_left=None)
    job.refresh_from_db()
    return job


def retry(job: Job) -> Job:
    """A failed or cancelled job goes on from where it was."""
    ended = Job.objects.filter(id=job.id, state__in=[State.FAILED, State.CANCELLED])
    if not ended.update(state=State.QUEUED, error="", touched=timezone.now()):
        raise Refusal(_("Only a job that has failed or was cancelled can be tried again."), status=409)

    _send_on_commit(job)
    job.refresh_from_db()
    return job


def sweep() -> None:
    """Queues again the jobs whose worker has died or whose message was lost."""
    stalled = Job.objects.filter(state__in=ACTIVE, touched__lt=timezone.now() - STALLED_AFTER)
    for job_id, kind in list(stalled.values_list("id", "kind")):
        if stalled.filter(id=job_id).update(state=State.QUEUED, lease=None, touched=timezone.now()):
            send(job_id, kind)


def _send_on_commit(job: Job) -> None:
    """If the broker is down the row still stands, and the sweeper sends it later."""
    transaction.on_commit(lambda: send(job.id, job.kind), robust=True)
