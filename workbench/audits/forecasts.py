"""The learner's rough figure for the matches that are left, for a query that has had no audit."""

from dataclasses import asdict

import numpy as np
from django.conf import settings
from django.utils.translation import gettext_noop

from labeling.stopping import roughly_left
from labeling.teaching import can_label, margins
from workbench.annotation.models import Label, Query
from workbench.annotation.pools import sought_stamp
from workbench.audits.models import Forecast
from workbench.jobs.models import ACTIVE, Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.teaching.judging import Judge
from workbench.teaching.refreshing import PARTS_AT_ONCE

FORECAST = "forecast"


def stamp_of(query: Query) -> str:
    return f"{query.revision} {query.project.vector_set.revision} {query.goal} {sought_stamp(query)}"


def is_quick(query: Query) -> bool:
    """Whether someone can wait while the learner goes through the archive."""
    return not query.project.items.all()[PARTS_AT_ONCE * settings.POOL_SIZE :].exists()


def latest_forecast(query: Query) -> Forecast | None:
    """It does not wait. If the stored one is behind, a job makes the next."""
    stored = Forecast.objects.filter(query=query).first()
    is_behind = query.revision and (stored is None or stored.stamp != stamp_of(query))
    if is_behind and not Job.objects.filter(kind=FORECAST, subject=query.id, state__in=ACTIVE).exists():
        queue_job(project=query.project, kind=FORECAST, subject=query.id, title=gettext_noop("The matches left"))
    return stored


def fresh_forecast(query: Query) -> Forecast:
    stamp = stamp_of(query)
    if stored := Forecast.objects.filter(query=query, stamp=stamp).first():
        return stored

    known, left = Label.objects.filter(query=query, match=True).count(), None
    if known:
        judge = Judge(query.id)
        open_margins, parts = _open_margins(judge)
        if query.goal == Query.Goal.TEACH and can_label(judge.answers.values()):
            known += parts * int(np.sum(open_margins > 0))
            open_margins = open_margins[open_margins <= 0]
        left = asdict(roughly_left(open_margins, known=known, each_stands_for=parts))
    return Forecast.objects.update_or_create(query=query, defaults={"stamp": stamp, "known": known, "left": left})[0]


def forecasting_step(job: Job, progress: Progress) -> bool:
    fresh_forecast(Query.objects.select_related("project__vector_set").get(id=job.subject))
    return True


def _open_margins(judge: Judge) -> tuple[np.ndarray, int]:
    """Those of the unlabelled items in one fair part of the archive, and how many such parts there are."""
    parts = judge.count_parts()
    part = judge.part(0, parts)
    labelled = list(Label.objects.filter(query=judge.query).values_list("item_id", flat=True))
    return margins(part.learner)[part.is_own & ~np.isin(part.items, labelled)], parts
