"""What an item's votes amount to."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from labeling.panels import Advice

CHECKED_ONE_IN = 20
UNSURE_TOO_OFTEN = 2


class Source(StrEnum):
    ANNOTATOR = "annotator"
    CONSENSUS = "consensus"
    EXPERT = "expert"
    MODEL = "model"


BY_STRENGTH: list[str] = [Source.MODEL, Source.ANNOTATOR, Source.CONSENSUS, Source.EXPERT]


class Cause(StrEnum):
    """Why an item is in dispute."""

    SPLIT = "split"  # its votes differ
    UNSURE = "unsure"  # several people could not tell
    TWIN = "twin"  # a near-identical image has the opposite label
    LEARNER = "learner"  # the other labels speak strongly against its own
    FLAG = "flag"  # an annotator asked for an expert
    CLASSES = "classes"  # it is a match of two queries that exclude each other
    IMPORT = "import"  # an imported label says otherwise


@dataclass(frozen=True)
class Outcome:
    match: bool | None = None
    source: Source | None = None
    cause: Cause | None = None  # of a dispute
    missing: int = 0  # how many more people should be asked


def settle_fixed(*, yes: int, no: int, overlap: int) -> Outcome:
    """Nothing is decided until `overlap` people have said yes or no. Any split is a dispute."""
    if yes + no < overlap:
        return Outcome(missing=overlap - yes - no)
    if yes and no:
        return Outcome(cause=Cause.SPLIT)
    return Outcome(bool(yes), _source(yes + no))


def settle_adaptive(*, lean: bool | None, advice: Advice, agreeing: int, unsure: int, is_stranded: bool) -> Outcome:
    """Votes that nobody contests are the label at once, also while another is asked for.

    A contested item that `is_stranded` has nobody at work left to ask. It goes to the expert, and stays on offer
    to whoever comes first.
    """
    source = None if lean is None else _source(agreeing)
    if advice == Advice.ENOUGH:
        return Outcome(lean, source)
    if advice == Advice.ASK_EXPERT:
        return Outcome(cause=Cause.SPLIT)
    if advice == Advice.BREAK_TIE:
        return Outcome(cause=Cause.SPLIT if is_stranded else None, missing=1)
    if unsure >= UNSURE_TOO_OFTEN:
        return Outcome(lean, source, Cause.UNSURE)
    return Outcome(lean, source, missing=1)


def settle_imported(own: Outcome, *, yes: int, no: int, imported: Mapping[bool, str]) -> Outcome:
    """`own` is what the votes amount to. `imported` has each answer that a file has brought, with its source there.

    An imported label needs no second opinion. Once something contradicts it, only an expert settles the item.
    """
    if not imported:
        return own

    match, source = next(iter(imported.items()))
    is_opposed = bool(no if match else yes) if own.match is None else own.match != match
    if is_opposed or len(imported) > 1:
        return Outcome(own.match, own.source, Cause.IMPORT)
    return Outcome(match, strongest([source, own.source or source]))


def strongest(sources: Iterable[str]) -> Source:
    return Source(max(sources, key=BY_STRENGTH.index))


def weakest(sources: Iterable[str]) -> Source:
    return Source(min(sources, key=BY_STRENGTH.index))


def is_drawn_for_check(*, group: str, item: int) -> bool:
    """Some votes get a second opinion however sure they look, by a draw that nobody can see."""
    return zlib.crc32(f"{group}:{item}".encode()) % CHECKED_ONE_IN == 0


def _source(agreeing: int) -> Source:
    return Source.CONSENSUS if agreeing > 1 else Source.ANNOTATOR
