"""Makes all of one person's votes count for nothing, and count again."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from workbench.annotation.double_matches import doubt_double_matches
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, SetAside, Task, Verdict
from workbench.annotation.tallies import recount, tallies_of
from workbench.annotation.unusable import set_flags
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.projects.changes import log_change
from workbench.projects.models import Person, Project

SET_ASIDE = "set_aside"
VOTES_AT_ONCE = 500
BATCHES_AT_ONCE = 10


def set_aside(*, project: Project, person: Person, is_set_aside: bool) -> bool:
    """Says whether the labels have all followed. If they are many, a job does the rest."""
    with transaction.atomic():
        # Every query's lock: a vote that is under way reads the old word, and must land before the sweep.
        list(project.queries.select_for_update(no_key=True).order_by("id").values_list("id"))
        if is_set_aside:
            _, has_changed = SetAside.objects.get_or_create(project=project, person=person)
            words = gettext_noop("Set aside the votes of %(name)s.")
        else:
            has_changed = bool(project.set_aside.filter(person=person).delete()[0])
            words = gettext_noop("Let the votes of %(name)s count again.")

        if has_changed:
            log_change(project.id, words, name=person.name)
        # Queued first, so that a kill in the middle leaves someone to finish.
        title = gettext_noop("Counting votes again")
        queue_job(project=project, kind=SET_ASIDE, subject=project.id, title=title)
    return _follow(project)


def set_aside_step(job: Job, progress: Progress) -> bool:
    return _follow(job.project)


def _follow(project: Project) -> bool:
    """Brings some batches of tasks, with their labels, into line. Says whether those were all."""
    batches = 0
    for query in project.queries.order_by("id"):
        for person in query.voters.values_list("person_id", flat=True):
            while _lagging(query, person).exists():
                if (batches := batches + 1) > BATCHES_AT_ONCE:
                    return False
                _turn_batch(query, person)
    return True


def _lagging(query: Query, person: int) -> QuerySet[Task]:
    is_set_aside = SetAside.objects.filter(project_id=query.project_id, person_id=person).exists()
    return query.tasks.filter(person_id=person, set_aside=not is_set_aside).exclude(verdict="")


def _turn_batch(query: Query, person: int) -> None:
    with locked(query):
        tasks = list(_lagging(query, person)[:VOTES_AT_ONCE])
        if not tasks:
            return

        Task.objects.filter(id__in=[task.id for task in tasks]).update(set_aside=not tasks[0].set_aside)
        tallies = tallies_of(query, [task.item_id for task in tasks])
        recount(query, list(tallies.values()))
        doubt_double_matches(query, tallies)
        if unusable := [task.item_id for task in tasks if task.verdict == Verdict.UNUSABLE]:
            set_flags(query.project_id, unusable)
