"""Scores a chip by the best of several views of it, so that a small thing is not averaged away.

The best of nine windows beats the whole chip by luck alone. So each scale's best cosine is first given the mean and
spread that the same chips have as wholes, and what taking the best of the scales still adds on average is taken off.
A chip then gains nothing from merely having more vectors. docs/scales.md has the settings.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor
from typing import NamedTuple

import faiss
import numpy as np
from PIL import Image

from retrieval.errors import InputError
from retrieval.imagery.tiling import Window
from retrieval.index import SAMPLE_SIZE
from retrieval.scoring import LEAST_SPREAD, standing
from retrieval.vectors import STORED
from retrieval.wording import _

CHIPS_SAMPLED = 512
CHIPS_AT_ONCE = 2048
LEAST_SHOWN = 0.05  # a window with a smaller share that is not black, the colour of no-data, is blank


class Box(NamedTuple):
    """In shares of a chip, from its top left corner."""

    left: float
    top: float
    width: float
    height: float

    @property
    def is_inside(self) -> bool:
        return min(self.left, self.top) >= 0 and max(self.left + self.width, self.top + self.height) <= 1

    def crop(self, picture: Image.Image) -> Image.Image:
        """Its part of the chip's picture."""
        x, y, width, height = self.window(Window(0, 0, *picture.size))
        return picture.crop((x, y, x + width, y + height))

    def window(self, chip: Window) -> Window:
        """In the pixels of the chip's scene. It is rounded outwards, and so never empty."""
        left, right = floor(self.left * chip.width), ceil((self.left + self.width) * chip.width)
        top, bottom = floor(self.top * chip.height), ceil((self.top + self.height) * chip.height)
        return Window(chip.x + left, chip.y + top, right - left, bottom - top)


@dataclass(frozen=True)
class Scale:
    name: str  # stored with its vectors: other boxes need another name
    boxes: tuple[Box, ...]
    handicap: float  # by how many standard deviations it must beat the whole chip


WHOLE = Box(0, 0, 1, 1)
WINDOWS = Scale("windows", tuple(Box(left, top, 0.5, 0.5) for top in (0, 0.25, 0.5) for left in (0, 0.25, 0.5)), 0.05)
CONTEXT = Scale("context", (Box(-0.5, -0.5, 2, 2),), 0.5)
SCALES = {scale.name: scale for scale in (WINDOWS, CONTEXT)}


def known_box(numbers: Sequence[float]) -> Box:
    """A box that a result can have. It may have come back in a URL, and any other could be of any size."""
    for box in (WHOLE, *WINDOWS.boxes, *CONTEXT.boxes):
        if box == tuple(numbers):
            return box
    raise InputError(_("No scale has that box."))


def is_blank(image: Image.Image) -> bool:
    return bool(np.asarray(image).any(axis=-1).mean() < LEAST_SHOWN)


class ScaleIndex:
    """One scale's vectors, in half precision: a block for each chip, with a vector for each box, or zeros for a blank.

    It is a cache, and safe to share between threads.
    """

    def __init__(self, scale: Scale, dimensions: int) -> None:
        self.scale = scale
        self.rows = np.empty(0, np.int64)  # for each block, its chip's row in the main index
        self._faiss = faiss.IndexScalarQuantizer(dimensions, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.rows)

    def add(self, start: int, blocks: np.ndarray, rows: np.ndarray) -> None:
        """Blocks from number `start` on. Those that another thread has added meanwhile are passed over."""
        with self._lock:
            seen = len(self) - start
            for first in range(seen, len(blocks), CHIPS_AT_ONCE):
                codes = np.ascontiguousarray(blocks[first : first + CHIPS_AT_ONCE], STORED)
                self._faiss.add_sa_codes(codes.reshape(-1, self._faiss.d).view(np.uint8))
            self.rows = np.concatenate([self.rows, rows[seen:]])

    def nearest(self, probe: np.ndarray, count: int, among: np.ndarray) -> np.ndarray:
        """The rows of the `count` chips with the best boxes, among those that the mask of rows allows."""
        rows = self.rows
        allowed = np.append(among, False)[np.minimum(rows, len(among))]
        found, _ = self._search(probe, allowed, count)

        by_rank = rows[found // len(self.scale.boxes)]
        return by_rank[np.sort(np.unique(by_rank, return_index=True)[1])][:count]

    def cosines(self, probe: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each row and box. Minus infinity where a chip lacks this scale, or a box is blank."""
        indexed, boxes = self.rows, len(self.scale.boxes)
        distinct, places = np.unique(rows, return_inverse=True)
        found, cosines = self._search(probe, np.isin(indexed, distinct), len(distinct))

        table = np.full((len(distinct), boxes), -np.inf, np.float32)
        table[np.searchsorted(distinct, indexed[found // boxes]), found % boxes] = cosines
        return table[places]

    def _search(self, probe: np.ndarray, blocks: np.ndarray, chips: int) -> tuple[np.ndarray, np.ndarray]:
        """The numbers and cosines of the best vectors in these blocks: as many as `chips` chips have."""
        bitmap = np.packbits(blocks.repeat(len(self.scale.boxes)), bitorder="little")
        selector = faiss.IDSelectorBitmap(bitmap)
        count = max(1, min(chips, int(blocks.sum())) * len(self.scale.boxes))
        with self._lock:
            parameters = faiss.SearchParameters(sel=selector)
            (cosines,), (found,) = self._faiss.search(probe[None].astype(np.float32), count, params=parameters)

        kept = (found >= 0) & (cosines != 0)
        return found[kept], cosines[kept]


class Scales:
    """`wholes` are the main index's vectors. No scale's index is empty."""

    def __init__(self, wholes: np.ndarray, indexes: Sequence[ScaleIndex]) -> None:
        self._indexes = indexes
        self._wholes = wholes
        self._archive = np.asarray(wholes[_spread_over(len(wholes), SAMPLE_SIZE)], np.float32)

        known = [index.rows[index.rows < len(wholes)] for index in indexes]
        self._sample_rows = np.unique(np.concatenate([rows[_spread_over(len(rows), CHIPS_SAMPLED)] for rows in known]))
        self._sample = np.asarray(wholes[self._sample_rows], np.float32)

    def nearest(self, probe: np.ndarray, count: int, *, among: np.ndarray | None = None) -> np.ndarray:
        """Up to `count` rows whose other scales fit the probe best, the best first. `among` masks the rows."""
        allowed = np.ones(len(self._wholes), bool) if among is None else among
        rows = np.unique(np.concatenate([index.nearest(probe, count, allowed) for index in self._indexes]))

        by_scale, _ = self._by_scale(rows, probe, standing(self._sample, probe, self._archive))
        return rows[np.argsort(-by_scale[:, : len(rows)].max(axis=0), kind="stable")[:count]]

    def best(self, rows: np.ndarray, probe: np.ndarray, whole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's standing at its winning scale, and the box that won. `whole` has their standings as wholes."""
        sampled = standing(self._sample, probe, self._archive)
        by_scale, boxes = self._by_scale(np.asarray(rows, np.int64), probe, sampled)
        standings = np.vstack([np.concatenate([whole, sampled]), by_scale])
        top, count = standings.max(axis=0), len(rows)

        # Chips that have the same scales share the same luck.
        kind = 2 ** np.arange(len(by_scale)) @ np.isfinite(by_scale)
        gains = np.bincount(kind[count:], top[count:] - sampled, minlength=2 ** len(by_scale))
        luck = gains / np.maximum(1, np.bincount(kind[count:], minlength=len(gains)))

        boxes = np.concatenate([np.broadcast_to(WHOLE, (1, *boxes.shape[1:])), boxes])
        return (top - luck[kind])[:count], boxes[standings.argmax(axis=0)[:count], np.arange(count)]

    def _by_scale(self, rows: np.ndarray, probe: np.ndarray, sampled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By scale, the standing and box of these rows and then of the sample, whose wholes stand at `sampled`."""
        standings, boxes = [], []
        for index in self._indexes:
            cosines = index.cosines(probe, np.concatenate([rows, self._sample_rows]))
            standings.append(_matched(cosines.max(axis=1), sampled) - index.scale.handicap)
            boxes.append(np.array(index.scale.boxes)[cosines.argmax(axis=1)])
        return np.array(standings), np.array(boxes)


def _matched(cosines: np.ndarray, sampled: np.ndarray) -> np.ndarray:
    """Shifts and stretches `cosines` so that the last of them, the sample's, have the mean and spread of `sampled`."""
    own = cosines[len(cosines) - len(sampled) :]
    has = np.isfinite(own)
    if not has.any():
        return np.full(len(cosines), -np.inf)

    stretch = max(float(sampled[has].std()), LEAST_SPREAD) / max(float(own[has].std()), LEAST_SPREAD)
    return sampled[has].mean() + stretch * (cosines - own[has].mean())


def _spread_over(length: int, count: int) -> np.ndarray:
    return np.linspace(0, length - 1, min(length, count), dtype=np.int64)
