"""LEVIR-CC as arrays. They are encoded once, which takes ten minutes on two cores, and kept in a cache file."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retrieval.change.grids import change_between, pooled
from retrieval.change.reading import Change, read_change
from retrieval.change.seeking import NO_CHANGE, Seeker, phrases_of, with_words
from retrieval.change.untrained import OPEN_GROUND
from retrieval.change.vectors import joined
from retrieval.encoders import DEFAULT_MODEL, find_checkpoint, load_encoder
from retrieval.imagery.pictures import decode
from retrieval.metrics.ranks import recalls
from retrieval.scoring import standing
from retrieval.training.examples import Examples

SIDE, FOLDS = 4, 3
TILES_OF_A_SCENE = 16  # they are numbered in a row
# Written by a model.
BUILT = [
    *("houses were built", "new buildings", "homes have been constructed", "a housing estate has sprung up"),
    *("construction of villas", "structures were erected", "houses built where trees stood", "新建的房屋"),
]
TORN_DOWN = [
    *("houses were torn down", "demolished buildings", "the homes have been razed", "the housing estate is gone"),
    *("removal of villas", "structures were knocked down", "bare land where houses stood", "房屋被拆除"),
]


@dataclass
class Levir:
    """Pair i has the chips 2i and 2i + 1."""

    rows: list
    vectors: np.ndarray
    grids: np.ndarray
    phrases: dict

    def __post_init__(self):
        self.changes = change_between(self.grids[0::2], self.grids[1::2])
        self.texts = [[one["raw"] for one in row["sentences"]] * row["changeflag"] for row in self.rows]

    def split(self, *names):
        return np.flatnonzero([row["split"] in names for row in self.rows])

    def folds(self):
        """Of the training and validation pairs, by scene. Each is about as large as the test split."""
        pairs = self.split("train", "val")
        scenes = np.array([(int(self.rows[pair]["filename"][5:11]) - 1) // TILES_OF_A_SCENE for pair in pairs])
        is_in = [np.isin(scenes, np.unique(scenes)[fold::FOLDS]) for fold in range(FOLDS)]
        return [(pairs[~one], pairs[one]) for one in is_in]

    def examples(self, pairs, grids=None):
        numbers = {"": 0}
        links = [
            (position, *(numbers.setdefault(phrase, len(numbers)) for phrase in phrases_of(change)))
            for position, pair in enumerate(pairs)
            for change in dict.fromkeys(map(read_change, self.texts[pair])) or [Change(is_still=True)]
        ]
        phrases = [with_words(self.phrases[phrase], phrase) for phrase in list(numbers)[1:]]
        chips, own = sides_of(pairs).ravel(), np.arange(2 * len(pairs)).reshape(-1, 2)
        seen = (self.grids if grids is None else grids)[chips], self.vectors[chips]
        return Examples(*seen, own, self.changes[pairs], np.array([0 * phrases[0], *phrases]), np.array(links))

    def scorer(self, sides, model=None):
        """Ranks these pairs for a text, as a search does."""
        vectors = joined(*self.vectors[sides.T], self.changes[sides[:, 0] // 2])
        seeker = Seeker(self.phrases.__getitem__, vectors, self.grids.__getitem__, model)
        return lambda text: seeker.reranked(text, standing(vectors, seeker.probe(text), vectors), vectors, sides)

    def recalls(self, pairs, score):
        """R@1, R@5 and R@10, with each changed pair's captions as the texts."""
        asked = [(text, position) for position, pair in enumerate(pairs) for text in self.texts[pair]]
        matches = np.eye(len(pairs), dtype=bool)[[position for _, position in asked]]
        return np.array(list(recalls(np.array([score(text) for text, _ in asked]), matches).values()))


def sides_of(pairs):
    return np.column_stack([2 * pairs, 2 * pairs + 1])


def load(data: Path, cache: Path):
    rows = json.loads((data / "LevirCCcaptions.json").read_text())["images"]
    if not cache.exists():
        _encode(data, rows, cache)

    arrays = np.load(cache)
    phrases = dict(zip(arrays["phrases"].tolist(), arrays["phrase_vectors"].astype(np.float32), strict=True))
    return Levir(rows, arrays["vectors"].astype(np.float32), arrays["grids"].astype(np.float32), phrases)


def add_arguments(parser):
    parser.add_argument("data", type=Path, help="levir_cc/")
    parser.add_argument("cache", type=Path, help="an .npz file, which is made if it is missing")


def _encode(data, rows, cache):
    encoder, vectors, grids = load_encoder(find_checkpoint(DEFAULT_MODEL)), [], []
    files = [data / "images" / row["filepath"] / side / row["filename"] for row in rows for side in "AB"]
    for start in range(0, len(files), encoder.batch_size):
        some = files[start : start + encoder.batch_size]
        pixels = np.stack([encoder.pixels(decode(file.read_bytes(), side=encoder.decode_side).image) for file in some])
        wholes, tokens = encoder.encode_with_tokens(pixels)
        vectors.extend(wholes)
        grids.extend(pooled(tokens, pixels, SIDE))

    texts = [*BUILT, *TORN_DOWN, *(one["raw"] for row in rows for one in row["sentences"])]
    phrases = sorted({NO_CHANGE, OPEN_GROUND, *(one for text in texts for one in phrases_of(read_change(text)))} - {""})
    halves = {"vectors": vectors, "grids": grids, "phrase_vectors": list(map(encoder.encode_text, phrases))}
    np.savez(cache, phrases=phrases, **{name: np.array(values, np.float16) for name, values in halves.items()})
