"""The one conversation that every captioner has, and the interface that each has."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import exp
from statistics import fmean
from typing import Any, NamedTuple, Protocol

MOST_CAPTIONS = 5
FOR_PAIRS = (
    "These overhead images show one place, first earlier and then later. Has it changed durably, as by building, "
    "demolition, paving or clearing? Shadows, vehicles, seasons and crops do not count. "
    "Give one short caption for each change. If there is none, give one caption of the scene."
)
FOR_IMAGES = "This is an overhead image. Say in a short caption what can be seen: the main things, how many, and where."
SHAPES = {
    True: 'Answer in JSON: {"durable_change": true or false, "captions": [one to five texts]}',
    False: 'Answer in JSON: {"captions": [one to five texts]}',
}

Pictures = Sequence[bytes]  # one JPEG, or a pair's two with the earlier first


class Record(NamedTuple):
    durable_change: bool | None
    captions: list[str]

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    def __str__(self) -> str:
        return json.dumps(self.as_json(), ensure_ascii=False)


class Answer(NamedTuple):
    record: Record | None
    doubt: float | None = None  # the model's own, from 0 to 1
    problem: str = ""  # why there is no record


@dataclass(frozen=True)
class Brief:
    instructions: str
    of_pairs: bool
    side: int  # no picture is more pixels across

    @property
    def prompt(self) -> str:
        return f"{self.instructions}\n{SHAPES[self.of_pairs]}"


class Captioner(Protocol):
    def describe(self, items: Mapping[int, Pictures]) -> Iterator[tuple[int, Answer]]:
        """Yields each answer as soon as it is there, in any order."""

    def close(self) -> None: ...


def doubt_of(tokens: Sequence[tuple[str, float]], *, of_pairs: bool) -> float | None:
    """From an answer's tokens with their log probabilities: for a pair, from its decision's alone."""
    if not of_pairs:
        return 1 - exp(fmean(chance for _token, chance in tokens)) if tokens else None

    decisions = (chance for token, chance in tokens if "true" in token or "false" in token)
    return None if (chance := next(decisions, None)) is None else min(1, 2 * (1 - exp(chance)))
