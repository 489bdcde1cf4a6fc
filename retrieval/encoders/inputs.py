"""Prepares pictures and texts as a checkpoint's own processor does, without importing torch."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

Edges = tuple[float, float, float, float]  # left, top, right and bottom, in pixels


@dataclass(frozen=True)
class InputSpec:
    side: int = 0  # of the square that the model sees
    shortest_edge: int | None = None  # resize to this and crop the middle, or else squeeze into the square
    resample: int = 0
    text_length: int = 0
    padding_token: int = 0

    def save(self, folder: Path) -> None:
        (folder / "inputs.json").write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / "inputs.json").read_text()))

    def pixels(self, image: Image.Image) -> np.ndarray:
        """Bytes of shape (side, side, 3). Scaling and normalising are part of the image tower."""
        # Resize only the part that a crop keeps: a long strip would otherwise swell without bound.
        return np.asarray(image.resize((self.side, self.side), self.resample, self.seen_part(image.size)))

    def seen_part(self, size: tuple[int, int]) -> Edges:
        """What the model sees of an image of this size."""
        if self.shortest_edge is None:
            return 0, 0, *size

        width, height = (int(self.shortest_edge * edge / min(size)) for edge in size)
        left, top = max(0, width - self.side) // 2, max(0, height - self.side) // 2
        right, bottom = min(width, left + self.side), min(height, top + self.side)
        return left * size[0] / width, top * size[1] / height, right * size[0] / width, bottom * size[1] / height


@dataclass(frozen=True)
class Tokens:
    ids: np.ndarray
    was_cut: bool


class TextReader:
    """Pads to the full length, since SigLIP pools the last position and was trained with no attention mask."""

    def __init__(self, folder: Path, spec: InputSpec) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(spec.text_length)
        self._tokenizer.enable_padding(length=spec.text_length, pad_id=spec.padding_token)

    def read(self, text: str) -> Tokens:
        encoding = self._tokenizer.encode(text)
        return Tokens(np.array(encoding.ids, dtype=np.int64), bool(encoding.overflowing))
