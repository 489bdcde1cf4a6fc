"""Starts and stops runs, and says where they stand."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest
from django.utils.translation import gettext_noop

from retrieval.wording import _
from workbench.captioning.briefs import instructions_of
from workbench.captioning.choices import Choice
from workbench.captioning.forecasts import forecast_of
from workbench.captioning.models import Lane, Run
from workbench.captions.of_models import discard_unreviewed
from workbench.errors import Refusal
from workbench.jobs.kinds import Queue
from workbench.jobs.models import Job, State
from workbench.jobs.queueing import cancel, queue_job
from workbench.jobs.workers import count_serving
from workbench.projects.changes import log_change
from workbench.projects.models import Project

HERE, ELSEWHERE = KINDS = "caption", "caption-by-endpoint"
# A run is in the first of these that any of its lanes is in.
STATES = (State.RUNNING, State.QUEUED, State.FAILED, State.CANCELLED, State.DONE)


@dataclass(frozen=True)
class Standing:
    run: Run
    job: Job  # the lane's that speaks for all


def start_run(
    *, project: Project, choice: Choice, sample: int | None, cap: float | None, send_to: str, lanes: int = 0
) -> Standing:
    """It takes the place of that model's earlier runs, dead or alive. By default each worker gets a lane."""
    forecast = forecast_of(project, choice, sample)
    if send_to.casefold() != forecast.send_to.casefold():
        raise Refusal(
            _("%(notice)s To agree, give send_to as “%(host)s”.", notice=forecast.notice, host=forecast.send_to)
        )

    where = {"endpoint": choice.endpoint, "host": forecast.send_to, "source": "" if choice.endpoint else choice.name}
    size = {"sample": sample, "total": forecast.items, "cap": forecast.cap and (cap or forecast.cap)}
    kind, title = ELSEWHERE if choice.endpoint else HERE, _("Captions by %(model)s", model=choice.mark)
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(id=project.id)
        cancel_runs(earlier := project.runs.filter(model=choice.mark))
        earlier.update(is_replaced=True)
        run = project.runs.create(
            model=choice.mark, instructions=instructions_of(project), side=forecast.side, **where, **size
        )
        log_change(project.id, gettext_noop("Started to caption. %(notice)s"), notice=forecast.notice)

        # An endpoint is kept busy by one lane.
        count = 1 if sample or choice.endpoint else lanes or max(1, count_serving(Queue.TRAINING))
        jobs = [queue_job(project=project, kind=kind, subject=run.lanes.create().id, title=title) for _ in range(count)]
    return Standing(run, jobs[0])


def cancel_runs(runs: QuerySet[Run]) -> None:
    for job in Job.objects.filter(kind__in=KINDS, subject__in=Lane.objects.filter(run__in=runs).values("id")):
        cancel(job)


def discard(project: Project, *, model: str) -> int:
    """Returns how many captions went. Their items can then be captioned anew."""
    cancel_runs(runs := project.runs.filter(model=model))
    runs.update(is_replaced=True, is_discarded=True)
    if count := discard_unreviewed(project, model):
        project.versions.update(known=Greatest(F("known") - count, 0))  # or no training would be offered for long
        log_change(project.id, gettext_noop("Discarded %(count)s captions by %(model)s."), count=count, model=model)
    return count


def standings(runs: Iterable[Run]) -> list[Standing]:
    run_of = dict(Lane.objects.filter(run__in=(runs := list(runs))).values_list("id", "run"))
    jobs = sorted(
        Job.objects.filter(kind__in=KINDS, subject__in=run_of), key=lambda job: STATES.index(State(job.state))
    )
    first = {run_of[job.subject]: job for job in reversed(jobs)}
    return [Standing(run, first[run.id]) for run in runs]
