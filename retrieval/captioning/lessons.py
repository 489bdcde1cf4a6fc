"""What a captioner's tuning is given. It is given nothing else, so nothing else can leak into it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from retrieval.captioning.asking import Brief, Pictures, Record
from retrieval.training.examples import Settings

CAPTIONER = "captioner"  # the method
ADAPTER = "adapter"  # the folder that it makes
EPOCHS = 3


@dataclass(frozen=True)
class Tuning(Settings):
    base: str  # its name
    epochs: int
    instructions: str
    of_pairs: bool
    side: int
    count: int

    @property
    def brief(self) -> Brief:
        return Brief(self.instructions, self.of_pairs, self.side)


def write_lesson(folder: Path, number: int, pictures: Pictures, answers: Sequence[Record]) -> None:
    """Each of the answers is right."""
    (folder / f"{number}.json").write_text(json.dumps(answers))
    for side, picture in enumerate(pictures):
        (folder / f"{number}-{side}.jpg").write_bytes(picture)


def answers_in(folder: Path, number: int) -> list[Record]:
    return [Record(*fields) for fields in json.loads((folder / f"{number}.json").read_bytes())]


def pictures_in(folder: Path, number: int, *, of_pairs: bool) -> Pictures:
    return [(folder / f"{number}-{side}.jpg").read_bytes() for side in range(1 + of_pairs)]
