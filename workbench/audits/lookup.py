"""What other apps show of a query's audits."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from labeling.stopping import LONG_DRY_RUN, Estimate, Step, step_after_audit, step_before_audit
from workbench.annotation.models import Query
from workbench.annotation.tallies import current_dry_run
from workbench.audits.forecasts import fresh_forecast, is_quick, latest_forecast
from workbench.audits.models import UNDER_WAY, Audit, State
from workbench.audits.readings import Reading, reading_of

ADVICE = {
    Step.GO_ON: _("Go on labelling: more matches can be found."),
    Step.REWORD: _("No match has turned up. Try other words or an example image, or audit to see if there are any."),
    Step.AUDIT: _("Few matches seem to be left. Audit before you stop."),
    Step.FINISH_AUDIT: _("Finish the audit that is under way. Its last images may need a ruling on the query’s page."),
    Step.AUDIT_AGAIN: _("Labels or imagery have changed since the audit. Audit again before you stop."),
    Step.MEND_LABELS: _("Too many labels are wrong. Mend them before you stop."),
    Step.STOP: _("You can stop: at least nine in ten matches are found."),
    Step.STOP_IF_COSTLY: _("The matches that are left are costly to find. Stop, unless each one counts."),
    Step.STOP_OR_AUDIT_MORE: _("Few matches seem to be left. Stop, or make sure with a larger audit."),
}


@dataclass(frozen=True)
class Outlook:
    precision: Estimate | None
    recall: Estimate | None
    matches_left: Estimate | None  # only rough, unless `is_audited`
    views_to_find: int | None
    is_audited: bool
    step: Step

    @property
    def advice(self) -> str:
        return str(ADVICE[self.step])


def outlook_of(query: Query) -> Outlook:
    """It never waits for the learner, so a rough figure may be a little behind the votes."""
    under_way, done = audits_of(query)
    step = Step.FINISH_AUDIT if under_way else None
    return _audited(reading_of(done), step) if done else _rough(query, step)


def fresh_outlook_of(query: Query) -> Outlook:
    """For one query at a time. It waits for the learner, unless the archive is large."""
    if audits_of(query)[1] is None and is_quick(query):
        fresh_forecast(query)
    return outlook_of(query)


def audits_of(query: Query) -> tuple[Audit | None, Audit | None]:
    """The one that is under way, and the latest that is done."""
    latest = list(query.audits.exclude(state=State.CANCELLED).order_by("-id")[:2])
    if latest:
        reading_of(latest[0])

    under_way = next((audit for audit in latest if audit.state in UNDER_WAY), None)
    return under_way, next((audit for audit in latest if audit.state == State.DONE), None)


def _audited(reading: Reading, step: Step | None) -> Outlook:
    found, views = reading.figures, reading.views_to_find
    step = step or step_after_audit(
        precision=found.precision,
        recall=found.recall,
        left=found.matches_left,
        views=views,
        is_outdated=reading.is_outdated,
    )
    return Outlook(found.precision, found.recall, found.matches_left, views or None, True, step)


def _rough(query: Query, step: Step | None) -> Outlook:
    forecast = latest_forecast(query)
    left = Estimate(**forecast.left) if forecast and forecast.left else None
    step = step or step_before_audit(
        dry_run=current_dry_run(query, at_most=LONG_DRY_RUN),
        known=(forecast and forecast.known) or query.tallies.filter(match=True).exists(),
        left=left.value if left else None,
    )
    return Outlook(None, None, left, None, False, step)
