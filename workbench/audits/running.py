"""Keeps an audit going until its answers are settled, and ends it."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from labeling.sampling import Reason
from labeling.strata import Group
from workbench.annotation.locks import locked
from workbench.annotation.queues import queue_of, renew
from workbench.annotation.tallies import ask_for_votes, recount, tallies_of
from workbench.audits.answers import Answer, answers_of
from workbench.audits.drawing import job_of
from workbench.audits.models import UNDER_WAY, Audit, Draw, State
from workbench.errors import Refusal
from workbench.jobs.queueing import cancel
from workbench.projects.changes import log_change
from workbench.projects.models import Person

GONE_AFTER = timedelta(days=1)


def advance(audit: Audit) -> None:
    """Asks one more person wherever an answer is to be confirmed, or ends the audit if none is."""
    if audit.state != State.RUNNING and not _has_lost_answers(audit):
        return

    with locked(audit.query):
        audit.refresh_from_db(fields=["state"])
        if _has_lost_answers(audit):
            audit.state = State.RUNNING
            audit.save(update_fields=["state"])
        if audit.state != State.RUNNING:
            return

        unsettled = [answer for answer in answers_of(audit) if not answer.is_settled]
        if not unsettled:
            _end(audit, State.DONE)
            return

        missing = {answer.draw.item_id: answer.check.missing for answer in unsettled}
        tallies = tallies_of(audit.query, missing).items()
        more = {item: tally.yes + tally.no + 1 for item, tally in tallies if missing[item] > tally.missing}
        if more:
            ask_for_votes(audit.query, more, reason=Reason.AUDIT)


def finish_audit(audit: Audit) -> None:
    """With the answers that are in. Each stratum keeps its draws up to the first that nobody has looked at.

    Which later ones were answered may have to do with what they show, and those would not be a random sample.
    """
    with locked(audit.query):
        audit.refresh_from_db(fields=["state", "strata"])
        if audit.state == State.DONE:
            return
        if audit.state == State.CANCELLED:
            raise Refusal(_("This audit was cancelled."), status=409)

        answers = answers_of(audit)
        kept = _before_gaps(answers)
        if not _is_enough(audit, kept):
            raise Refusal(_("Too few of the audit’s images are answered to give a figure."), status=409)

        audit.draws.exclude(id__in=[answer.draw.id for answer in kept]).update(counts=False)
        _end(audit, State.DONE)
        _log(audit, gettext_noop("Finished an audit of the query “%(text)s” early."))
    _offer_again(audit)


def cancel_audit(audit: Audit) -> None:
    """Its answers stay, as the votes that they are."""
    with locked(audit.query):
        audit.refresh_from_db(fields=["state"])
        if audit.state == State.DONE:
            raise Refusal(_("This audit is finished, and cannot be cancelled."), status=409)
        if audit.state not in UNDER_WAY:
            return

        if job := job_of(audit):
            cancel(job)
        _end(audit, State.CANCELLED)
        _log(audit, gettext_noop("Cancelled an audit of the query “%(text)s”."))
    _offer_again(audit)


def may_finish(audit: Audit, answers: Sequence[Answer]) -> bool:
    return _is_enough(audit, _before_gaps(answers))


def worth_a_ruling(audit: Audit, answers: Sequence[Answer], expert: Person) -> list[Draw]:
    """Those whose answer is open or unconfirmed, and those that nobody who works on the query is left to check."""
    at_work = audit.query.voters.filter(last_seen__gt=timezone.now() - GONE_AFTER)
    crew = set(at_work.values_list("person_id", flat=True))

    def is_stranded(draw: Draw) -> bool:
        is_own_label = draw.voters == [expert.id] and Group(audit.strata[draw.stratum][0]).is_by_people
        return bool(draw.voters) and crew <= set(draw.voters) and not is_own_label

    unsettled = [answer for answer in answers if not answer.is_settled or answer.is_unconfirmed]
    return [answer.draw for answer in unsettled if answer.verdicts or is_stranded(answer.draw)]


def _has_lost_answers(audit: Audit) -> bool:
    """The query's latest audit is done, and answers to it no longer count. Those that are left are no random sample."""
    later = audit.query.audits.filter(id__gt=audit.id).exclude(state=State.CANCELLED)
    if audit.state != State.DONE or audit.query.replaced_by_id or later.exists():
        return False
    return not all(answer.is_seen for answer in answers_of(audit))


def _before_gaps(answers: Sequence[Answer]) -> list[Answer]:
    kept, broken = [], set()
    for answer in answers:
        if not answer.is_seen:
            broken.add(answer.draw.stratum)
        if answer.draw.stratum not in broken:
            kept.append(answer)
    return kept


def _is_enough(audit: Audit, kept: Sequence[Answer]) -> bool:
    """People's labels may go unchecked, and the result says so. Nothing else may."""
    needed = {number for number, (group, _size) in enumerate(audit.strata) if not Group(group).is_by_people}
    return bool(kept) and needed <= {answer.draw.stratum for answer in kept}


def _end(audit: Audit, state: State) -> None:
    audit.state, audit.stamp = state, ""
    audit.save(update_fields=["state", "stamp"])

    query, draws = audit.query, {draw.item_id: draw for draw in audit.draws.all()}
    tallies = [tally for tally in tallies_of(query, draws).values() if tally.wanted_for == Reason.AUDIT]
    for tally in tallies:
        draw = draws[tally.item_id]
        tally.wanted = draw.wanted
        # What only the audit brought keeps its reason: random rejections do not show that the queue has run dry.
        if draw.voters or draw.wanted_for:
            tally.wanted_for = draw.wanted_for
    recount(query, tallies)

    # The learner never offers an item that has a tally.
    voted = query.tasks.filter(item_id__in=draws).exclude(verdict="").values("item_id")
    untouched = query.tallies.filter(item_id__in=draws, rulings=None, flags=None, wanted=0, doubt="")
    untouched.exclude(item_id__in=voted).delete()


def _offer_again(audit: Audit) -> None:
    renew(audit.query, queue_of(audit.query))


def _log(audit: Audit, pattern: str) -> None:
    log_change(audit.query.project_id, pattern, text=audit.query.text)
