"""Derives tallies, and so labels and disputes, from votes and rulings."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from labeling.consensus import UNSURE_TOO_OFTEN, Cause, answer, settle
from labeling.sampling import Reason
from labeling.stopping import dry_run
from workbench.annotation.models import Query, Tally, Verdict
from workbench.annotation.unusable import restored_items
from workbench.search.keys import set_labels

STORED = [
    *("revision", "yes", "no", "unsure", "ruling", "checked", "wanted", "wanted_for", "doubt"),
    *("match", "source", "disputed", "cause", "missing"),
]


def tallies_of(query: Query, items: Collection[int]) -> dict[int, Tally]:
    """By item id. An item that has none gets one that is not saved yet."""
    stored = {tally.item_id: tally for tally in query.tallies.filter(item_id__in=items)}
    return {item: stored.get(item) or Tally(query=query, item_id=item) for item in items}


def recount(query: Query, tallies: Collection[Tally]) -> None:
    """Saves these tallies as their votes now stand. The caller holds the query's lock."""
    verdicts = query.tasks.filter(item_id__in=[tally.item_id for tally in tallies]).values_list("item_id", "verdict")
    derive(query, tallies, Counter(verdicts))

    query.revision += 1
    query.save(update_fields=["revision"])
    for tally in tallies:
        tally.revision, tally.pk = query.revision, None

    Tally.objects.bulk_create(tallies, update_conflicts=True, unique_fields=["query", "item"], update_fields=STORED)
    set_labels(query.key_id, {tally.item_id: tally.match for tally in tallies})


def ask_for_votes(query: Query, wanted: Mapping[int, int], *, reason: Reason) -> None:
    """Puts items, by id, ahead of the learner's choice until each has that many yes or no votes, or a ruling.

    The caller holds the query's lock.
    """
    tallies = tallies_of(query, wanted)
    for item, tally in tallies.items():
        tally.wanted, tally.wanted_for = wanted[item], reason
    recount(query, list(tallies.values()))


def set_doubts(query: Query, doubts: Mapping[int, Cause | None]) -> None:
    """Puts items, by id, in dispute until they are ruled on. Their labels stand. The caller holds the query's lock."""
    tallies = tallies_of(query, doubts)
    for item, tally in tallies.items():
        tally.doubt = doubts[item] or ""
    recount(query, list(tallies.values()))


def derive(query: Query, tallies: Iterable[Tally], verdicts: Counter[tuple[int, str]]) -> None:
    is_any_unusable = any(verdict == Verdict.UNUSABLE for _, verdict in verdicts)
    restored = restored_items(query.project_id) if is_any_unusable else set()

    for tally in tallies:
        tally.yes, tally.no = verdicts[tally.item_id, Verdict.YES], verdicts[tally.item_id, Verdict.NO]
        outcome = settle(yes=tally.yes, no=tally.no, ruling=tally.ruling, overlap=query.overlap, checked=tally.checked)
        tally.match, tally.source = outcome.match, outcome.source or ""
        tally.unsure, tally.cause, tally.missing = (
            verdicts[tally.item_id, Verdict.UNSURE],
            outcome.cause or "",
            outcome.missing,
        )
        if tally.ruling is None:
            tally.missing = max(tally.missing, tally.wanted - tally.yes - tally.no)
            if query.overlap is None and not tally.cause:
                is_unclear = tally.match is None and tally.unsure >= UNSURE_TOO_OFTEN
                tally.cause = Cause.UNSURE if is_unclear else tally.doubt
        tally.disputed = bool(tally.cause)
        if verdicts[tally.item_id, Verdict.UNUSABLE] and tally.item_id not in restored:
            tally.missing = 0


def current_dry_run(query: Query, *, at_most: int) -> int:
    answered = query.tallies.exclude(yes=0, no=0, ruling=None).order_by("-id").values_list("yes", "no", "ruling")
    return dry_run(answer(yes=yes, no=no, ruling=ruling) or 0 for yes, no, ruling in answered[:at_most])
