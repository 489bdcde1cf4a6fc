"""Synthetic archives of any size: vectors made by perturbing real ones, each for a tiny image of its own."""

import argparse
import json
from pathlib import Path

import numpy as np
from PIL import Image

from retrieval.encoders import DEFAULT_MODEL
from retrieval.vectors import normalise

SETS = ("eurosat", "rsicd")
# Each is a real vector, moved by this share of the differences between four others.
SHIFT, ROWS_AT_ONCE, FILES_IN_A_FOLDER = 0.2, 20_000, 1000


def real_vectors(folder):
    """With each one's class."""
    given = np.load(folder / "vectors.npz")
    truth = {row["file"]: row["label"] for row in map(json.loads, (folder / "truth.jsonl").read_text().splitlines())}
    return normalise(given["vectors"]), np.array([truth[f"images/{file}"] for file in given["files"]])


def perturbed(real, count, seed=0):
    """In float16, with the row of `real` that each was made from."""
    dice, made = np.random.default_rng(seed), np.empty((count, real.shape[1]), np.float16)
    origins = dice.integers(len(real), size=count)
    for start in range(0, count, ROWS_AT_ONCE):
        own = real[origins[start : start + ROWS_AT_ONCE]]
        shift = sum(sign * real[dice.integers(len(real), size=len(own))] for sign in (1, -1, 1, -1))
        made[start : start + ROWS_AT_ONCE] = normalise(own + SHIFT * shift)
    return made, origins


def write_archive(data, folder, count):
    """Images that are named for their vectors' classes, and those vectors."""
    real, classes = map(np.concatenate, zip(*(real_vectors(data / name) for name in SETS), strict=True))
    vectors, origins = perturbed(real, count)
    names = [f"{number // FILES_IN_A_FOLDER}/{classes[origin]}-{number}.png" for number, origin in enumerate(origins)]

    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / "vectors.npz", files=names, vectors=vectors, model=DEFAULT_MODEL)
    for number, name in enumerate(names):
        (path := folder / "images" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (1, 1), number).save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--items", type=int, default=1_000_000)
    arguments = parser.parse_args()
    write_archive(arguments.data, arguments.out, arguments.items)


if __name__ == "__main__":
    main()
