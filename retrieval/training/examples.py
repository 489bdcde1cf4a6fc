"""What a training run is given, as arrays in a folder. It is given nothing else, so nothing else can leak into it."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from retrieval.fusion import DEFAULT_MODULE


class Settings:
    """A dataclass of plain values, as JSON."""

    def save(self, folder: Path) -> None:
        (folder / "recipe.json").write_text(json.dumps(vars(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / "recipe.json").read_text()))


@dataclass(frozen=True)
class Recipe(Settings):
    module: str = DEFAULT_MODULE
    epochs: int = 16
    seeds: int = 3
    # The second phase, which also tunes the last blocks of these two backbones.
    tuning_epochs: int = 0
    image_backbone: str = ""  # folders
    text_backbone: str = ""


class Arrays:
    """A dataclass of arrays, each in a file of its own, so that none has to fit in memory."""

    def save(self, folder: Path) -> None:
        for name, values in vars(self).items():
            np.save(folder / f"{name}.npy", values)

    @classmethod
    def load(cls, folder: Path) -> Self:
        names = (field.name for field in fields(cls))  # type: ignore[arg-type]
        return cls(*(np.load(folder / f"{name}.npy", mmap_mode="r") for name in names))


@dataclass(frozen=True)
class Examples(Arrays):
    grids: np.ndarray  # (chips, cells, dimensions), from the image backbone
    vectors: np.ndarray  # (chips, dimensions), as the index has them
    sides: np.ndarray  # (pairs, 2): each pair's earlier and later chip
    changes: np.ndarray  # (pairs,), as the index has them
    phrases: np.ndarray  # (phrases, dimensions), as `with_words` gives them. The first is empty, and all zeros
    # Rows of a pair and a text that it matches, as its two phrases: what was there, and what is there.
    # A pair with no row was rejected, and serves as a negative.
    links: np.ndarray


@dataclass(frozen=True)
class Raw(Arrays):
    """What the second phase needs besides: the backbones' inputs for those chips and phrases."""

    pixels: np.ndarray  # (chips, side, side, 3)
    token_ids: np.ndarray  # (prompts, length)
    terms: np.ndarray  # rows of a phrase, one of its prompts, and that prompt's weight in it
