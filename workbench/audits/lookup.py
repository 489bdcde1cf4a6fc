"""What other apps show of a query's audits."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from labeling.stopping import LONG_DRY_RUN, Estimate, suggests_stopping
from workbench.annotation.models import Query
from workbench.annotation.tallies import current_dry_run


@dataclass(frozen=True)
class Outlook:
    precision: Estimate | None
    recall: Estimate | None
    matches_left: Estimate | None
    views_to_find: int | None
    is_audited: bool
    advice: str


def outlook_of(query: Query) -> Outlook:
    has_run_dry = suggests_stopping(current_dry_run(query, at_most=LONG_DRY_RUN))
    advice = _("Few matches are still coming: audit before you stop.") if has_run_dry else _("Go on labelling.")
    return Outlook(None, None, None, None, False, advice)
