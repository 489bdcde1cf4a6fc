"""Says before a run which images would go where, and what that should cost."""

from dataclasses import dataclass
from math import ceil

from retrieval.captioning.asking import Brief
from retrieval.captioning.costs import USUAL_TOKENS, Usage, most_for, tokens_read
from retrieval.wording import _
from workbench.captioning.briefs import brief_of
from workbench.captioning.choices import Choice
from workbench.captioning.dealing import count_wanted
from workbench.projects.models import Project

ROOM = 2  # The usual cap is this many times the cost.


@dataclass(frozen=True)
class Forecast:
    model: str
    items: int
    images: int
    side: int
    send_to: str = ""
    cost: float = 0
    cap: float | None = None

    @property
    def notice(self) -> str:
        facts = {"items": f"{self.items:,}", "images": f"{self.images:,}", "side": self.side, "model": self.model}
        if not self.items:
            return _("%(model)s has captioned all of these.", model=self.model)
        if not self.send_to:
            return _("%(model)s will caption %(items)s items here. No image leaves this site.", **facts)
        return _(
            "%(images)s images of %(items)s items will go to %(host)s, for %(model)s, as JPEG of at most %(side)s "
            "pixels across, with no name, date or place. This should cost about %(cost)s.",
            **facts,
            host=self.send_to,
            cost=money(self.cost),
        )


def forecast_of(project: Project, choice: Choice, sample: int | None) -> Forecast:
    brief, items = brief_of(project), count_wanted(project, choice.mark, sample)
    size = choice.mark, items, items * (1 + project.of_pairs), brief.side
    if not choice.endpoint:
        return Forecast(*size)

    usual, prices = usual_usage(project, choice.mark, brief), choice.endpoint.prices
    cost, most = items * prices.of(usual), prices.of(most_for(brief, usual))
    return Forecast(*size, choice.endpoint.host, cost, ceil(100 * (ROOM * cost + most)) / 100 if any(prices) else None)


def usual_usage(project: Project, model: str, brief: Brief) -> Usage:
    """Of one request: as in the last run that was asked the same, or else by rule of thumb."""
    alike = project.runs.filter(model=model, instructions=brief.instructions, side=brief.side, replies__gt=0)
    if not (last := alike.order_by("id").last()):
        return Usage(tokens_read(brief), 0, USUAL_TOKENS)
    return Usage(*(ceil(one / last.replies) for one in (last.input_tokens, last.cached_tokens, last.output_tokens)))


def money(amount: float) -> str:
    """In the currency of the endpoint's prices."""
    return f"{amount:,.2f}" if amount >= 0.1 or amount < 5e-5 else f"{amount:.4f}"
