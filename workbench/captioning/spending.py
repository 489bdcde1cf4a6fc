"""Keeps a run's account, which all its lanes share."""

from dataclasses import dataclass

from django.db.models import F, Q

from retrieval.captioning.costs import Prices, Usage
from retrieval.wording import _
from workbench.captioning.models import Run
from workbench.errors import Refusal

ENDPOINT_GONE = _("The endpoint was removed or set anew. Start another run to go on.")


@dataclass(frozen=True)
class Account:
    run_id: int
    prices: Prices

    def reserve(self, most: Usage) -> bool:
        run, cost = Run.objects.filter(id=self.run_id, endpoint__isnull=False), F("cost") + self.prices.of(most)
        has_room = run.filter(Q(cap=None) | Q(cap__gte=cost)).update(cost=cost)
        if not (has_room or run.exists()):
            raise Refusal(ENDPOINT_GONE)
        return bool(has_room)

    def settle(self, most: Usage, used: Usage) -> None:
        Run.objects.filter(id=self.run_id).update(
            cost=F("cost") + (self.prices.of(used) - self.prices.of(most)),
            replies=F("replies") + int(any(used)),
            input_tokens=F("input_tokens") + used.read,
            cached_tokens=F("cached_tokens") + used.cached,
            output_tokens=F("output_tokens") + used.written,
        )
