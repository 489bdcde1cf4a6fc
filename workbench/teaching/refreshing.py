"""Brings the model's labels level with the votes when they are read, so that voting pays nothing for them."""

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_noop

from workbench.annotation.models import Query
from workbench.jobs.models import ACTIVE, Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.teaching.judging import Judge
from workbench.teaching.rounds import parts_to_label, round_needed, work_through
from workbench.teaching.standing import TAUGHT

MODEL_LABELS = "model-labels"
PARTS_AT_ONCE = 4  # a reader waits for an archive of this many pools. A larger one gets a job
STEP_SECONDS = 30


def bring_up_to_date(query: Query, progress: Progress | None = None) -> bool:
    """Says whether the labels of the query and of its class set are now current. If not, a job is at work on them.

    A job or a command passes its `progress`, and then does the work itself at any size.
    """
    are_current = [_refresh(one, progress) for one in taught_with(query)]
    return all(are_current)


def is_current(query: Query) -> bool:
    return all(round_needed(one.id) is None for one in taught_with(query))


def taught_with(query: Query) -> QuerySet[Query]:
    which = Q(id=query.id) | Q(id__in=query.rivals)
    return Query.objects.filter(which, **TAUGHT).select_related("project__vector_set").order_by("id")


def jobs_for(query: Query) -> QuerySet[Job]:
    return Job.objects.filter(kind=MODEL_LABELS, subject__in=taught_with(query).values("id"))


def labelling_step(job: Job, progress: Progress) -> bool:
    return work_through(job.subject, job.options["round"], progress, seconds=STEP_SECONDS)


def _refresh(query: Query, progress: Progress | None) -> bool:
    needed = round_needed(query.id)
    if needed is None:
        return True
    if progress is None and jobs_for(query).filter(subject=query.id, state__in=ACTIVE).exists():
        return False
    if progress or _is_quick(query):
        return work_through(query.id, needed, progress or Progress())

    title = gettext_noop("The model’s labels")
    queue_job(project=query.project, kind=MODEL_LABELS, subject=query.id, title=title, options={"round": needed})
    return False


def _is_quick(query: Query) -> bool:
    if not query.project.items.all()[PARTS_AT_ONCE * settings.POOL_SIZE :].exists():
        return True
    return parts_to_label(Judge(query.id)) <= PARTS_AT_ONCE
