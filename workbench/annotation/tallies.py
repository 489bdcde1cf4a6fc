"""Derives tallies, and so labels and disputes, from votes and rulings."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from labeling.consensus import Cause, Outcome, Source, settle_adaptive, settle_fixed, settle_imported
from labeling.panels import Advice
from labeling.sampling import Reason
from labeling.stopping import dry_run
from workbench.annotation.judging import JUDGED, counted_votes, judge, stranded_ties
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, Tally, Verdict
from workbench.annotation.unusable import restored_items
from workbench.search.keys import set_labels

STORED = [
    *("revision", "yes", "no", "unsure", "ruling", "wanted", "wanted_for", "doubt", "was_disputed"),
    *("imported_yes", "imported_no", "imported_confidence", "challenged"),
    *JUDGED,
    *("match", "source", "disputed", "cause", "missing"),
]


def tallies_of(query: Query, items: Collection[int]) -> dict[int, Tally]:
    """By item id. An item that has none gets one that is not saved yet."""
    stored = {tally.item_id: tally for tally in query.tallies.filter(item_id__in=items)}
    return {item: stored.get(item) or Tally(query=query, item_id=item) for item in items}


def recount(query: Query, tallies: Collection[Tally]) -> None:
    """Saves these tallies as their votes now stand. The caller holds the query's lock."""
    votes = counted_votes(query, [tally.item_id for tally in tallies])
    judge(query, tallies, votes)
    derive(query, tallies, Counter((item, vote.verdict) for item, its_votes in votes.items() for vote in its_votes))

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


def dispute_abandoned_ties(query: Query) -> None:
    """The people who could have broken a tie may have gone home since its last vote."""
    if items := stranded_ties(query):
        with locked(query):
            recount(query, list(tallies_of(query, items).values()))


def derive(query: Query, tallies: Iterable[Tally], verdicts: Counter[tuple[int, str]]) -> None:
    is_any_unusable = any(verdict == Verdict.UNUSABLE for _, verdict in verdicts)
    restored = restored_items(query.project_id) if is_any_unusable else set()

    for tally in tallies:
        tally.yes, tally.no = verdicts[tally.item_id, Verdict.YES], verdicts[tally.item_id, Verdict.NO]
        tally.unsure = verdicts[tally.item_id, Verdict.UNSURE]

        outcome = _outcome(query, tally)
        tally.match, tally.source = outcome.match, outcome.source or ""
        tally.cause, tally.missing = outcome.cause or "", outcome.missing
        if tally.ruling is None:
            tally.missing = max(tally.missing, tally.wanted - tally.yes - tally.no)
            if query.overlap is None or tally.doubt == Cause.CLASSES:
                tally.cause = tally.cause or tally.doubt
        if verdicts[tally.item_id, Verdict.UNUSABLE] and tally.item_id not in restored:
            tally.missing = 0

        tally.disputed = bool(tally.cause)
        tally.was_disputed |= tally.cause == Cause.SPLIT


def current_dry_run(query: Query, *, at_most: int) -> int:
    answered = (
        query.tallies.filter(answer__isnull=False).exclude(wanted_for=Reason.AUDIT).exclude(yes=0, no=0, ruling=None)
    )
    answers = answered.order_by("-id").values_list("answer", flat=True)
    return dry_run(answer or 0 for answer in answers[:at_most])


def _outcome(query: Query, tally: Tally) -> Outcome:
    if tally.ruling is not None:
        found = Outcome(tally.ruling, Source.EXPERT)
    else:
        found = settle_imported(_by_votes(query, tally), yes=tally.yes, no=tally.no, imported=tally.imported)
    if tally.challenged is None:
        return found
    if found.match is None and tally.challenged in tally.imported:
        return Outcome(tally.challenged, Source(tally.imported[tally.challenged]), Cause.IMPORT)
    return replace(found, cause=Cause.IMPORT)


def _by_votes(query: Query, tally: Tally) -> Outcome:
    if query.overlap:
        return settle_fixed(yes=tally.yes, no=tally.no, overlap=query.overlap)
    return settle_adaptive(
        lean=tally.lean,
        advice=Advice(tally.advice),
        agreeing=tally.agreeing,
        unsure=tally.unsure,
        is_stranded=tally.is_stranded,
    )
