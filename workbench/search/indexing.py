"""Keeps the inverted file of a large project: made by a job, and read by each process that searches."""

import hashlib
import logging
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from retrieval.inverted import InvertedFile
from workbench import storage
from workbench.catalog.models import VectorSet
from workbench.files import replacing
from workbench.jobs.models import Job, State
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.projects.models import Project
from workbench.search.models import StoredIndex
from workbench.versions.lookup import version_in_use
from workbench.versions.models import Version

logger = logging.getLogger(__name__)

INDEX = "index"
STAGE = gettext_noop("Indexing")
# As the set grows by these, the file is stored again with its new rows, and is trained again.
STORED_AGAIN_AT, TRAINED_AGAIN_AT = 1.1, 2
REST_AFTER_FAILURE = timedelta(minutes=10)

type Indexed = VectorSet | Version


def stored_index(vectors: Indexed) -> StoredIndex | None:
    return StoredIndex.objects.filter(made_for=vectors.uid).first()


def is_large(vectors: Indexed) -> bool:
    return vectors.count > settings.EXACT_UP_TO and not vectors.project.of_pairs


def is_due(vectors: Indexed, stored: StoredIndex | None) -> bool:
    """For those that are large."""
    return stored is None or vectors.count > STORED_AGAIN_AT * stored.rows


def keep_index(project: Project) -> Job | None:
    """Queues the job if it is due. Search goes on meanwhile with the file that there is, or exactly."""
    job = project.jobs.filter(kind=INDEX).first()
    if job and job.is_active:
        return job
    if not (due := _due_in(project)):
        return None
    if job and job.state != State.DONE and job.touched > timezone.now() - REST_AFTER_FAILURE:
        return job
    return queue_job(project=project, kind=INDEX, subject=due.project.vector_set.id, title=gettext_noop("Index"))


def indexing_step(job: Job, progress: Progress) -> bool:
    if not (due := _due_in(job.project)):
        return True

    progress.report(STAGE)
    earlier, count = stored_index(due), due.count
    vectors, trained_on = due.file.rows(count), earlier.trained_on if earlier else 0
    inverted = read_index(earlier) if earlier and count < TRAINED_AGAIN_AT * trained_on else None
    if inverted is None:
        inverted, trained_on = InvertedFile.trained(vectors), count
    inverted.catch_up(vectors, lambda done: progress.report(STAGE, done, count))

    others = [one.uid for one in _searched_in(job.project) if one.uid != due.uid]
    _store(
        StoredIndex(vector_set_id=job.subject, made_for=due.uid, rows=count, trained_on=trained_on), inverted, others
    )
    return not _due_in(job.project)


def _searched_in(project: Project) -> list[Indexed]:
    vector_set = VectorSet.objects.select_related("project").filter(project=project).first()
    return [one for one in (vector_set, version_in_use(project.id)) if one]


def _due_in(project: Project) -> Indexed | None:
    return next((one for one in _searched_in(project) if is_large(one) and is_due(one, stored_index(one))), None)


def read_index(stored: StoredIndex) -> InvertedFile | None:
    """None if it is gone or damaged. It is then forgotten, so that it is made anew."""
    for again in (False, True):
        path = storage.pull(stored.path, again=again)
        if path.exists() and hashlib.sha256(data := path.read_bytes()).hexdigest() == stored.sha256:
            return InvertedFile.from_bytes(data)

    if StoredIndex.objects.filter(id=stored.id, uid=stored.uid).delete()[0]:
        logger.warning("The index %s is gone or damaged, and is made anew.", stored.path.name)
        storage.remove(stored.path)
    return None


def _store(new: StoredIndex, inverted: InvertedFile, others: list[UUID]) -> None:
    """It takes the place of all the project's files but those that were made for `others`."""
    data = inverted.to_bytes()
    new.sha256 = hashlib.sha256(data).hexdigest()
    with replacing(new.path) as out:
        out.write(data)
    storage.push(new.path)

    with transaction.atomic():
        outdated = StoredIndex.objects.filter(vector_set=new.vector_set).exclude(made_for__in=others)
        earlier = list(outdated)
        outdated.delete()
        new.save()
    for one in earlier:
        storage.remove(one.path)
