"""A pair's vector, and the probes that score it."""

import numpy as np

DIFFERENCE_WEIGHT, CHANGE_WEIGHT = 1.0, 0.5


def joined(before: np.ndarray, after: np.ndarray, change: np.ndarray | float) -> np.ndarray:
    """Pairs' vectors: what is there, how that differs from what was, and how much has changed."""
    after = after.astype(np.float32, copy=False)
    parts = after, DIFFERENCE_WEIGHT * (after - before), CHANGE_WEIGHT * np.asarray(change, np.float32)[..., None]
    return np.concatenate(parts, axis=-1)


def probe_of(before: np.ndarray, after: np.ndarray, change: float) -> np.ndarray:
    """The probe that scores a pair by its earlier chip times `before`, plus its later times `after`, and so on."""
    return np.r_[after + before, -before / DIFFERENCE_WEIGHT, change / CHANGE_WEIGHT].astype(np.float32)


def parts_of(probes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The reverse of `probe_of`."""
    after, difference = np.split(probes[..., :-1], 2, axis=-1)
    return -DIFFERENCE_WEIGHT * difference, after + DIFFERENCE_WEIGHT * difference, CHANGE_WEIGHT * probes[..., -1]


def arrival_of(image: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """The pair in which the usual ground has become this image."""
    if not len(sample):
        return joined(image, image, 0)

    after, difference = np.split(sample[:, :-1].mean(axis=0), 2)
    return joined(after - difference / DIFFERENCE_WEIGHT, image, sample[:, -1].max() / CHANGE_WEIGHT)


def reversed_pairs(vectors: np.ndarray) -> np.ndarray:
    after, difference = np.split(vectors[:, :-1], 2, axis=1)
    return np.hstack([after - difference / DIFFERENCE_WEIGHT, -difference, vectors[:, -1:]])
