"""Groups near-duplicate images, in time that follows their number.

They are told by their pixels. An encoder's vectors would not do: they set a resized copy further from its original
than one patch of sea from another.

An image is the steps in brightness of its thumbnail, and its fingerprint has a bit for the side of each of 512 random
planes that this falls on. Two images at an angle of a degrees differ in about 512 a / 180 bits (Charikar, 2002).
A large set is sorted by some of the bits, many times over, and only those that land close together are compared.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from math import acos, pi

import faiss
import numpy as np
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

BITS = 512
THUMBNAIL, LIKENESS = 10, 0.92  # pixels across, and a cosine. docs/benchmarks.md has the measurements
MOST_DIFFERENT = round(BITS * acos(LIKENESS) / pi)
NEAREST = 4
ALL_COMPARED, COMPARED_AT_ONCE, SORTINGS = 16_384, 512, 24


def fingerprint(images: Sequence[Image.Image]) -> bytes:
    """Of an image, or of the two of a pair."""
    greys = np.array([image.convert("F").resize((THUMBNAIL, THUMBNAIL), Image.Resampling.BICUBIC) for image in images])
    steps = np.concatenate([np.diff(greys, axis=axis).ravel() for axis in (1, 2)])
    return np.packbits(steps @ _planes(len(steps)) > 0).tobytes()


def twin_groups(fingerprints: bytes | bytearray) -> np.ndarray:
    """Takes them end to end. Gives each a number that its near-duplicates share."""
    codes = np.frombuffer(fingerprints, np.uint8).reshape(-1, BITS // 8)
    groups = np.arange(len(codes))
    for runs in _sortings(codes):
        these, those = map(np.concatenate, zip(*(_twins_among(codes, run) for run in runs), strict=True))
        links = coo_array((np.ones(len(these), dtype=bool), (groups[these], groups[those])), shape=(len(codes),) * 2)
        groups = connected_components(links, directed=False)[1][groups]
    return groups


@cache
def _planes(dimensions: int) -> np.ndarray:
    """Fingerprints are stored, and NumPy promises the same numbers in every release only of this generator."""
    return np.random.RandomState(0).standard_normal((dimensions, BITS)).astype(np.float32)


def _sortings(codes: np.ndarray) -> Iterator[list[np.ndarray]]:
    if len(codes) > ALL_COMPARED:
        for start in range(0, 2 * SORTINGS, 2):
            keys = np.ascontiguousarray(codes[:, start : start + 8]).view(">u8")[:, 0]
            yield np.array_split(np.argsort(keys, kind="stable"), len(codes) // COMPARED_AT_ONCE)
    elif len(codes):
        yield [np.arange(len(codes))]


def _twins_among(codes: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    some = codes[rows]
    different, nearest = faiss.knn_hamming(some, some, min(NEAREST, len(rows)))
    these, places = np.nonzero((different <= MOST_DIFFERENT) & (nearest != np.arange(len(rows))[:, None]))
    return rows[these], rows[nearest[these, places]]
