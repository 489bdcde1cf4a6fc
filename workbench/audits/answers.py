"""What people have said of an audit's items. Like a label, it follows from the votes and rulings as they stand."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from labeling.confirming import Check, check, lead_needed
from labeling.estimates import Sample
from labeling.strata import Group
from workbench.annotation.judging import counted_votes, panel_for
from workbench.annotation.models import Verdict
from workbench.audits.models import Audit, Draw


@dataclass(frozen=True)
class Answer:
    draw: Draw
    check: Check
    verdicts: dict[int, str]  # by person, of those who may check it
    is_ruled: bool
    is_gone: bool  # retired or unusable, and so no part of the archive

    @property
    def is_settled(self) -> bool:
        return self.is_gone or self.check.is_right is not None

    @property
    def is_seen(self) -> bool:
        return self.is_settled or bool(self.verdicts)

    @property
    def is_unconfirmed(self) -> bool:
        """It counts against its label on one person's word."""
        return self.check.is_right is False and not self.is_ruled and not self.is_gone and len(self.verdicts) == 1


def answers_of(audit: Audit) -> list[Answer]:
    """In the order of the draw. Someone who guesses is not heard: their no would pass for a check."""
    draws = list(audit.draws.filter(counts=True).select_related("item").order_by("id"))
    items, drawn = [draw.item_id for draw in draws], Counter(draw.stratum for draw in draws)
    rulings = dict(audit.query.tallies.filter(item_id__in=items).values_list("item_id", "ruling"))

    counted, panel = counted_votes(audit.query, items), panel_for(audit.query)
    votes = {item: {one.person: one.verdict for one in counted[item] if panel.is_trusted(one.person)} for item in items}
    return [_answer(audit, one, drawn[one.stratum], votes[one.item_id], rulings.get(one.item_id)) for one in draws]


def samples_of(audit: Audit, answers: Sequence[Answer]) -> list[Sample]:
    """An item that is gone stands for as many that would be, and its stratum shrinks by them."""
    drawn = Counter(answer.draw.stratum for answer in answers)
    said = Counter((answer.draw.stratum, answer.check.is_right) for answer in answers if not answer.is_gone)

    samples = []
    for number, (group, size) in enumerate(audit.strata):
        counts = said[number, True], said[number, False], said[number, None]
        usable = round(size * sum(counts) / drawn[number]) if drawn[number] else size
        samples.append(Sample(Group(group), usable, *counts))
    return samples


def _answer(audit: Audit, draw: Draw, drawn: int, votes: dict[int, str], ruling: bool | None) -> Answer:
    group, size = audit.strata[draw.stratum]
    is_match, is_gone = Group(group).is_match, draw.item.retired or draw.item.unusable
    verdicts = {person: verdict for person, verdict in votes.items() if person not in draw.voters}
    if ruling is not None:
        return Answer(draw, Check(is_right=ruling == is_match), verdicts, True, is_gone)

    said = Counter(verdicts.values())
    agree, differ = (said[Verdict.YES], said[Verdict.NO]) if is_match else (said[Verdict.NO], said[Verdict.YES])
    lead = 1 if audit.is_alone else lead_needed(size / drawn)
    return Answer(draw, check(agree=agree, differ=differ, lead=lead), verdicts, False, is_gone)
