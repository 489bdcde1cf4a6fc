"""Which of an item's captions are learned from, where people and several models have written some."""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from retrieval.captioning.sources import DEFAULT_CAPTIONER
from workbench.captioning.choices import TUNED


class Trust(IntEnum):
    SMALL = 0  # by the default base or a captioner that was tuned here, and not reviewed
    MODEL = 1  # by any other, and not reviewed
    PEOPLE = 2  # written or reviewed by them


class Written(NamedTuple):
    text: str
    model: str
    is_changed: bool | None
    is_unreviewed: bool

    @property
    def trust(self) -> Trust:
        is_small = self.model == DEFAULT_CAPTIONER or TUNED.fullmatch(self.model)
        return Trust.PEOPLE if not self.is_unreviewed else Trust.SMALL if is_small else Trust.MODEL


def best_answers(captions: Sequence[Written]) -> tuple[Trust, list[list[Written]]]:
    """A model's captions are one answer together, and each of a person's is one. Only the most trusted count."""
    trust, answers = max(one.trust for one in captions), defaultdict(list)
    for number, one in enumerate(captions):
        if one.trust == trust:
            answers[one.model or number].append(one)
    return trust, list(answers.values())
