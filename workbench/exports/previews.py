"""How much an export would hold."""

from dataclasses import dataclass

from django.db.models import Count, Q

from workbench.exports.choices import Selection
from workbench.review.models import Dispute


@dataclass(frozen=True)
class Preview:
    items: int
    labels: int
    matches: int
    captions: int
    disputes: int  # that are left out

    @property
    def rejected(self) -> int:
        return self.labels - self.matches


def preview_of(selection: Selection) -> Preview:
    counts = [labels.aggregate(all=Count("id"), yes=Count("id", filter=Q(match=True))) for labels in selection.labels]
    labels, matches = (sum(count[name] for count in counts) for name in ("all", "yes"))
    return Preview(selection.items.count(), labels, matches, selection.captions.count(), disputes_left_out(selection))


def disputes_left_out(selection: Selection) -> int:
    disputes = Dispute.objects.filter(query__in=selection.queries.values("id"))
    return (disputes.filter(match=None) if selection.choices.disputed else disputes).count()
