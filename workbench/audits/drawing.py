"""Starts an audit: draws its sample, and puts that at the head of the query's queue."""

from collections import defaultdict

import numpy as np
from django.db.models import Max, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from labeling.sampling import Reason
from labeling.strata import Stratum, draw, stratify
from workbench.annotation.locks import locked
from workbench.annotation.models import Label, Query
from workbench.annotation.tallies import ask_for_votes, tallies_of
from workbench.audits.forecasts import fresh_forecast, is_quick
from workbench.audits.frames import grouped, packed
from workbench.audits.models import UNDER_WAY, Audit, Draw, Frame, State
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.projects.changes import log_change
from workbench.projects.models import Member, Person
from workbench.teaching.lookup import archive_scores, bring_up_to_date, model_labels

DRAW_AUDIT = "draw-audit"
SMALLEST, USUAL_SIZE, LARGEST = 20, 200, 2000
ASKED_AT_ONCE = 12


def start_audit(*, query: Query, author: Person, size: int = USUAL_SIZE) -> Audit:
    """A large archive is drawn from by a job."""
    _check_may_start(query)
    audit = Audit(query=query, author=author, size=size, is_alone=_is_alone(query, author))
    strata = _strata_of(audit, Progress()) if is_quick(query) else None

    with locked(query):
        _check_may_start(query)
        audit.save()
        log_change(query.project_id, gettext_noop("Started an audit of the query “%(text)s”."), text=query.text)
        if strata:
            _hand_out(audit, strata)
        else:
            queue_job(project=query.project, kind=DRAW_AUDIT, subject=audit.id, title=gettext_noop("An audit’s sample"))
    return audit


def drawing_step(job: Job, progress: Progress) -> bool:
    drawing = Audit.objects.filter(id=job.subject, state=State.DRAWING)
    if audit := drawing.select_related("query__project__vector_set").first():
        strata = _strata_of(audit, progress)
        with locked(audit.query):
            if drawing.exists():
                _hand_out(audit, strata)
    return True


def job_of(audit: Audit) -> Job | None:
    return Job.objects.filter(kind=DRAW_AUDIT, subject=audit.id).first()


def _check_may_start(query: Query) -> None:
    if query.state != Query.State.OPEN or query.replaced_by_id:
        raise Refusal(_("Only an open query can be audited."), status=409)
    if query.audits.filter(state__in=UNDER_WAY).exists():
        raise Refusal(_("An audit of this query is under way. Finish or cancel it first."), status=409)


def _is_alone(query: Query, author: Person) -> bool:
    members = Member.objects.filter(project_id=query.project_id).values_list("person_id", flat=True)
    workers = set(query.assignees.values_list("id", flat=True)) or set(members)
    unheard = set(query.project.set_aside.values_list("person_id", flat=True))
    others_votes = query.tasks.filter(set_aside=False).exclude(person=author).exclude(verdict="")
    return workers - unheard <= {author.id} and not others_votes.exists()


def _strata_of(audit: Audit, progress: Progress) -> list[Stratum]:
    """Notes on the audit which moment they are of."""
    query = audit.query
    audit.last_item = query.project.items.aggregate(last=Max("id"))["last"] or 0
    bring_up_to_date(query, progress)
    progress.report(gettext_noop("Drawing the sample"))
    (items, scores), guess = archive_scores(query), fresh_forecast(query).left

    with locked(query):
        audit.revision = query.revision
        labels = dict(Label.objects.filter(query=query).values_list("item_id", "match"))
    proposed = list(model_labels(query).filter(Q(match=True)).values_list("item_id", flat=True))

    groups = grouped(items, scores, labels={item: bool(match) for item, match in labels.items()}, proposed=proposed)
    likely_left = guess["value"] if guess else 0
    strata = stratify(groups, size=audit.size, likely_left=likely_left, checks_people=not audit.is_alone)
    if not any(stratum.draws for stratum in strata):
        raise Refusal(_("There is nothing to audit: no image is unseen, and nobody else can check the labels."))
    return strata


def _hand_out(audit: Audit, strata: list[Stratum]) -> None:
    query, drawn = audit.query, draw(strata, np.random.default_rng())
    items = [item for _number, item in drawn]
    tallies, voters = tallies_of(query, items), defaultdict(list)
    for item, person in query.tasks.filter(item_id__in=items).exclude(verdict="").values_list("item_id", "person_id"):
        voters[item].append(person)

    audit.state, audit.strata = State.RUNNING, [(stratum.group, len(stratum.items)) for stratum in strata]
    audit.save()
    Frame.objects.create(audit=audit, packed=packed(strata))
    Draw.objects.bulk_create(
        Draw(
            audit=audit,
            item_id=item,
            stratum=number,
            voters=voters[item],
            wanted=tallies[item].wanted,
            wanted_for=tallies[item].wanted_for,
        )
        for number, item in drawn
    )

    # The queue serves what was asked for first, and among those the labelled items. Asking page by page mixes them.
    for start in range(0, len(items), ASKED_AT_ONCE):
        wanted = {item: tallies[item].yes + tallies[item].no + 1 for item in items[start : start + ASKED_AT_ONCE]}
        ask_for_votes(query, wanted, reason=Reason.AUDIT)
