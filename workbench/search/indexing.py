"""Keeps the inverted file of a large project: made by a job, and read by each process that searches."""

import hashlib
import logging
from datetime import timedelta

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

logger = logging.getLogger(__name__)

INDEX = "index"
STAGE = gettext_noop("Indexing")
# As the set grows by these, the file is stored again with its new rows, and is trained again.
STORED_AGAIN_AT, TRAINED_AGAIN_AT = 1.1, 2
REST_AFTER_FAILURE = timedelta(minutes=10)


def stored_index(vector_set: VectorSet) -> StoredIndex | None:
    return StoredIndex.objects.filter(vector_set=vector_set, made_for=vector_set.uid).first()


def is_large(vector_set: VectorSet) -> bool:
    return vector_set.count > settings.EXACT_UP_TO and not vector_set.project.of_pairs


def is_due(vector_set: VectorSet, stored: StoredIndex | None) -> bool:
    return is_large(vector_set) and (stored is None or vector_set.count > STORED_AGAIN_AT * stored.rows)


def keep_index(project: Project) -> Job | None:
    """Queues the job if it is due. Search goes on meanwhile with the file that there is, or exactly."""
    vector_set = VectorSet.objects.select_related("project").filter(project=project).first()
    if not (vector_set and is_due(vector_set, stored_index(vector_set))):
        return None

    job = project.jobs.filter(kind=INDEX).first()
    if job and (job.is_active or (job.state != State.DONE and job.touched > timezone.now() - REST_AFTER_FAILURE)):
        return job
    return queue_job(project=project, kind=INDEX, subject=vector_set.id, title=gettext_noop("Index"))


def indexing_step(job: Job, progress: Progress) -> bool:
    vector_set = VectorSet.objects.select_related("project").get(id=job.subject)
    earlier, count = stored_index(vector_set), vector_set.count
    if not is_due(vector_set, earlier):
        return True

    progress.report(STAGE)
    vectors, trained_on = vector_set.file.rows(count), earlier.trained_on if earlier else 0
    inverted = read_index(earlier) if earlier and count < TRAINED_AGAIN_AT * trained_on else None
    if inverted is None:
        inverted, trained_on = InvertedFile.trained(vectors), count
    inverted.catch_up(vectors, lambda done: progress.report(STAGE, done, count))

    _store(StoredIndex(vector_set=vector_set, made_for=vector_set.uid, rows=count, trained_on=trained_on), inverted)
    return True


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


def _store(new: StoredIndex, inverted: InvertedFile) -> None:
    data = inverted.to_bytes()
    new.sha256 = hashlib.sha256(data).hexdigest()
    with replacing(new.path) as out:
        out.write(data)
    storage.push(new.path)

    with transaction.atomic():
        earlier = list(StoredIndex.objects.filter(vector_set=new.vector_set))
        StoredIndex.objects.filter(vector_set=new.vector_set).delete()
        new.save()
    for one in earlier:
        storage.remove(one.path)
