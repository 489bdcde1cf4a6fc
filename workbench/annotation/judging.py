"""Weighs the votes on tallies by their query's panel."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from labeling.consensus import is_drawn_for_check
from labeling.panels import Advice, Judgement, Panel
from workbench.annotation.models import Assessment, Query, SetAside, Tally, Verdict

AT_WORK_FOR = timedelta(minutes=30)  # after a claim or a vote
JUDGED = ("belief", "lean", "agreeing", "advice", "answer", "risk", "is_stranded")


class Counted(NamedTuple):
    person: int
    verdict: str
    is_gold: bool


def counted_votes(query: Query, items: Collection[int]) -> dict[int, list[Counted]]:
    """By item id: the votes that stand, and are not set aside."""
    rows = query.tasks.filter(item_id__in=items).values_list("item_id", "set_aside", "person_id", "verdict", "is_gold")

    votes = defaultdict(list)
    for item, is_set_aside, person, verdict, is_gold in rows:
        if verdict and not is_set_aside:
            votes[item].append(Counted(person, verdict, is_gold))
    return votes


def panel_for(query: Query) -> Panel:
    stored = Assessment.objects.filter(query=query).values_list("panel", flat=True).first()
    return Panel.from_json(stored) if stored else Panel()


def judge(query: Query, tallies: Collection[Tally], votes: Mapping[int, list[Counted]]) -> None:
    panel = panel_for(query)
    for tally in tallies:
        found = judgement_of(query, tally, votes[tally.item_id], panel)
        tally.lean, tally.agreeing, tally.advice = found.lean, found.agreeing, found.advice
        tally.answer, tally.risk, tally.is_stranded = found.answer, found.risk, False

    if tied := [tally for tally in tallies if tally.advice == Advice.BREAK_TIE]:
        crew = at_work(query, panel)
        for tally in tied:
            tally.is_stranded = crew <= {vote.person for vote in votes[tally.item_id]}


def judgement_of(query: Query, tally: Tally, votes: list[Counted], panel: Panel) -> Judgement:
    if tally.ruling is not None:
        return Judgement(advice=Advice.ENOUGH, answer=float(tally.ruling))

    said = [(vote.person, vote.verdict == Verdict.YES) for vote in votes if vote.verdict in (Verdict.YES, Verdict.NO)]
    if len(tally.imported) == 1 and not said:
        return Judgement(advice=Advice.ENOUGH, answer=float(bool(tally.imported_yes)))

    # The queries of a class set draw the same items, or each would add its own checks.
    group = f"set {query.class_set_id}" if query.class_set_id else str(query.id)
    is_drawn = is_drawn_for_check(group=group, item=tally.item_id)
    return panel.judge(said, tally.belief, was_settled=tally.advice == Advice.ENOUGH, is_drawn=is_drawn)


def stranded_ties(query: Query) -> list[int]:
    """The items, by id, that are not yet known to be stranded."""
    ties = query.tallies.filter(advice=Advice.BREAK_TIE.value, is_stranded=False)
    items = [] if query.overlap else list(ties.values_list("item_id", flat=True))
    if not items:
        return []

    crew, votes = at_work(query, panel_for(query)), counted_votes(query, items)
    return [item for item in items if crew <= {vote.person for vote in votes[item]}]


def at_work(query: Query, panel: Panel) -> set[int]:
    """Of those whose votes count."""
    if query.state != Query.State.OPEN:
        return set()

    set_aside = SetAside.objects.filter(project_id=query.project_id).values("person")
    recent = query.voters.filter(last_seen__gt=timezone.now() - AT_WORK_FOR).exclude(person__in=set_aside)
    return set(filter(panel.is_trusted, recent.values_list("person_id", flat=True)))
