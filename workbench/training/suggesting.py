"""The other direction: ranks a project's texts, its queries and captions, for one image."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Count, Max, Sum

from retrieval.wording import _
from workbench.captions.models import Caption, ReviewState
from workbench.catalog.models import Item, VectorSet
from workbench.catalog.vector_sets import rows_of, vector_set_of
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.jobs.scoring import scoring_task
from workbench.projects.models import Project
from workbench.training.models import Phrase
from workbench.training.phrases import STAGE, kept_vectors, known_vectors
from workbench.training.scoring import probes_for
from workbench.versions.lookup import encoder_in, version_in_use
from workbench.versions.models import Version
from workbench.versions.vectors import vectors_at

READ = "read"
MOST_CAPTIONS, READ_AT_ONCE = 20_000, 16


@dataclass(frozen=True)
class Texts:
    read: list[str]
    probes: np.ndarray
    usual: np.ndarray
    queries: dict[str, int]
    unread: int


@scoring_task
def suggest(item_id: int, top: int) -> dict[str, Any]:
    item = Item.objects.select_related("project").get(id=item_id)
    if item.project.of_pairs:
        raise Refusal(_("Texts are suggested for single images, and not for pairs."), status=409)

    vector_set, version = vector_set_of(item.project), version_in_use(item.project_id)
    rows = list(rows_of(vector_set, Item.objects.filter(id=item_id)).values())
    texts = _texts(vector_set, version, _stamp(vector_set, version))
    if not (rows and texts.read):
        return {"results": [], "unread": texts.unread}

    scores = texts.probes @ vectors_at(vector_set, version, np.array(rows), Progress())[0] - texts.usual
    best = ((texts.read[at], round(float(scores[at]), 5)) for at in np.argsort(-scores, kind="stable")[:top])
    results = [{"text": text, "score": score, "query": texts.queries.get(text)} for text, score in best]
    return {"results": results, "unread": texts.unread}


def start_reading(project: Project) -> Job:
    return queue_job(project=project, kind=READ, subject=project.id, title=STAGE)


def reading_step(job: Job, progress: Progress) -> bool:
    encoder = encoder_in(vector_set_of(job.project), version_in_use(job.project_id))
    kept_vectors(encoder, _all_in(job.project)[0], progress)
    return True


def _all_in(project: Project) -> tuple[list[str], dict[str, int]]:
    """The queries' texts first. With each query's id by its text."""
    queries = dict(project.queries.filter(replaced_by=None).exclude(key__text="").values_list("key__text", "id"))
    captions = Caption.objects.filter(project=project).exclude(review_state=ReviewState.REJECTED).order_by("-id")
    return list(dict.fromkeys([*queries, *captions.values_list("text", flat=True)[:MOST_CAPTIONS]])), queries


def _stamp(vector_set: VectorSet, version: Version | None) -> Hashable:
    captions = Caption.objects.filter(project=vector_set.project).aggregate(Count("id"), Sum("revision"))
    queries = tuple(vector_set.project.queries.filter(replaced_by=None).values_list("key__text"))
    return (
        vector_set.uid,
        version and version.uid,
        queries,
        *captions.values(),
        *Phrase.objects.aggregate(Max("id")).values(),
    )


@lru_cache(maxsize=2)
def _texts(vector_set: VectorSet, version: Version | None, stamp: Hashable) -> Texts:
    """A few new texts are read now. More would keep someone waiting, and are left to a job."""
    encoder, (texts, queries) = encoder_in(vector_set, version), _all_in(vector_set.project)
    found = known_vectors(encoder, texts)
    unread = [text for text in texts if text not in found]
    now = (unread if len(unread) <= READ_AT_ONCE else [text for text in unread if text in queries])[:READ_AT_ONCE]
    found.update(zip(now, kept_vectors(encoder, now, Progress()), strict=True))

    read = np.array(list(found.values())).reshape(-1, vector_set.dimensions)
    probes, usual = probes_for(vector_set, version, list(found), read) if found and vector_set.count else (read, read)
    return Texts(list(found), probes, usual, queries, len(unread) - len(now))
