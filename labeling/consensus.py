"""What an item's votes amount to."""

import zlib
from dataclasses import dataclass
from enum import StrEnum

FIRST_VOTES_CHECKED = 24
LATER_ONE_IN = 10
UNSURE_TOO_OFTEN = 2


class Source(StrEnum):
    ANNOTATOR = "annotator"
    CONSENSUS = "consensus"
    EXPERT = "expert"
    MODEL = "model"


class Cause(StrEnum):
    """Why an item is in dispute."""

    SPLIT = "split"  # its votes differ
    UNSURE = "unsure"  # several people could not tell
    TWIN = "twin"  # a near-identical image has the opposite label
    LEARNER = "learner"  # the other labels speak strongly against its own
    FLAG = "flag"  # an annotator asked for an expert
    CLASSES = "classes"  # it is a match of two queries that exclude each other


@dataclass(frozen=True)
class Outcome:
    match: bool | None = None
    source: Source | None = None
    cause: Cause | None = None  # of a dispute
    missing: int = 0  # how many more people should be asked

    @property
    def disputed(self) -> bool:
        return self.cause is not None


def settle(*, yes: int, no: int, ruling: bool | None, overlap: int | None, checked: bool) -> Outcome:
    """An expert's ruling decides. Else votes that agree do, and votes that differ are a dispute.

    With an `overlap`, nothing is decided until that many people have said yes or no. Without one, a lone vote
    stands at once, and still asks for a second if it is `checked`.
    """
    if ruling is not None:
        return Outcome(ruling, Source.EXPERT)

    votes, needed = yes + no, overlap or 1
    if votes < needed:
        return Outcome(missing=needed - votes)
    if yes and no:
        return Outcome(cause=Cause.SPLIT)
    if votes > 1:
        return Outcome(bool(yes), Source.CONSENSUS)
    return Outcome(bool(yes), Source.ANNOTATOR, missing=int(checked and overlap is None))


def deserves_check(*, earlier_votes: int, query: int, item: int) -> bool:
    """A person's first votes on a query all get a second opinion. Later ones do by a draw that nobody can see."""
    return earlier_votes < FIRST_VOTES_CHECKED or zlib.crc32(f"{query}:{item}".encode()) % LATER_ONE_IN == 0


def answer(*, yes: int, no: int, ruling: bool | None) -> float | None:
    """What the learner is told. It does not wait for a label: every vote counts at once."""
    if ruling is not None:
        return float(ruling)
    return yes / (yes + no) if yes + no else None
