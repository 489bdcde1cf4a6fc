"""Synthetic large images for the benchmarks of scales and heat maps: one real chip pasted over 4 x 4 others."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from PIL import Image

from benchmarks.wasted_views import VALIDATION_TEXTS
from retrieval.encoders import DEFAULT_MODEL, find_checkpoint, load_encoder

CHIP, ACROSS = 224, 4
VALIDATION_OBJECTS = ("BaseballField", "Center", "Playground", "Pond", "Resort", "Square", "Stadium", "Viaduct")


@dataclass(frozen=True)
class Sample:
    label: str
    image: Image.Image
    box: tuple[float, float, float, float] = (0, 0, 1, 1)  # of the thing, in shares of the image


class Rsicd:
    """The validation split seeks only classes that the test queries leave alone, and shows no other."""

    def __init__(self, data, split):
        self.folder, self.is_test = data / "rsicd", split == "test"
        self.files = defaultdict(list)
        for row in map(json.loads, (self.folder / "truth.jsonl").read_text().splitlines()):
            self.files[row["label"]].append(row["file"])
        self.texts = json.loads((self.folder / "queries.json").read_text()) if self.is_test else VALIDATION_TEXTS

    def mosaics(self):
        """No chip of the background is of a class that is sought."""
        dice = np.random.default_rng(int(self.is_test))
        sought, each = (list(self.texts), 8) if self.is_test else (VALIDATION_OBJECTS, 6)
        background = [file for label in VALIDATION_TEXTS if label not in sought for file in self.files[label]]
        for label in sought:
            for file in dice.choice(self.files[label], each, replace=False):
                yield self._mosaic(label, file, dice.choice(background, ACROSS**2, replace=False), dice)

    def scenes(self):
        dice = np.random.default_rng(2)
        for label in self.texts:
            for file in dice.choice(self.files[label], 5 if self.is_test else 4, replace=False):
                yield Sample(label, self._open(file))

    def _mosaic(self, label, file, background, dice):
        side = CHIP * ACROSS
        image = Image.new("RGB", (side, side))
        for position, other in enumerate(background):
            image.paste(self._open(other), (position % ACROSS * CHIP, position // ACROSS * CHIP))

        left, top = dice.integers(side - CHIP + 1, size=2).tolist()
        image.paste(self._open(file), (left, top))
        return Sample(label, image, (left / side, top / side, CHIP / side, CHIP / side))

    def _open(self, file):
        return Image.open(self.folder / file).convert("RGB").resize((CHIP, CHIP))


def default_encoder():
    return load_encoder(find_checkpoint(DEFAULT_MODEL))


def encode_images(images, cache):
    """Keeps each vector in the folder `cache`, since a run takes minutes on a CPU."""
    encoder = default_encoder()
    pixels = [encoder.pixels(image) for image in images]
    paths = [cache / f"{hashlib.sha256(one.tobytes()).hexdigest()[:24]}.npy" for one in pixels]

    if lacking := {path: one for path, one in zip(paths, pixels, strict=True) if not path.exists()}:
        cache.mkdir(parents=True, exist_ok=True)
        for path, vector in zip(lacking, encoder.encode_pixels(list(lacking.values())), strict=True):
            np.save(path, vector)
    return np.stack([np.load(path) for path in paths])
