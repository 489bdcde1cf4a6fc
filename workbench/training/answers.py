"""Which of an item's captions are learned from, where people and several models have written some."""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from workbench.captioning.choices import TUNED


class Trust(IntEnum):
    TUNED = 0  # by a captioner that was tuned here, and not reviewed
    MODEL = 1  # by any other, and not reviewed
    PEOPLE = 2  # written or reviewed by them


class Written(NamedTuple):
    text: str
    model: str
    is_changed: bool | None
    is_unreviewed: bool

    @property
    def trust(self) -> Trust:
        return Trust.PEOPLE if not self.is_unreviewed else Trust.TUNED if TUNED.fullmatch(self.model) else Trust.MODEL


def best_answers(captions: Sequence[Written]) -> tuple[Trust, list[list[Written]]]:
    """A model's captions are one answer together, and each of a person's is one. Only the most trusted count."""
    answers = defaultdict(list)
    for number, one in enumerate(captions):
        answers[one.model or number].append(one)

    trust = max(one.trust for one in captions)
    return trust, [own for own in answers.values() if any(one.trust == trust for one in own)]
