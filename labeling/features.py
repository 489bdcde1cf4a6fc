"""Turns a pool's vectors into the features that the learner compares. docs/methods.md has the measurements."""

import numpy as np
from scipy import sparse

COMPONENTS = 256
WHITENING = 0.15  # each component is divided by its variance to this power
NEIGHBOURS = 10
NEIGHBOUR_CANDIDATES = 40
BLEND = 0.6
BLEND_ROUNDS = 3
ROWS_AT_ONCE = 512


def pool_features(vectors: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Unit rows in which items of one kind lie closer than their vectors do.

    The components are fitted on `sample`, which is drawn from the whole archive. Neighbours are sought in the
    pool alone, so the cost does not follow the archive's size.
    """
    own = _project(vectors, sample)
    if len(own) <= NEIGHBOUR_CANDIDATES:
        return own

    mean_of_neighbours = _neighbour_graph(own)
    blended = own
    for _ in range(BLEND_ROUNDS):
        blended = _unit((1 - BLEND) * own + BLEND * (mean_of_neighbours @ blended))
    return blended


def _project(vectors: np.ndarray, sample: np.ndarray) -> np.ndarray:
    mean = sample.mean(axis=0)
    centred = sample - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(sample))

    variances, axes = np.maximum(variances[-COMPONENTS:], 1e-6), axes[:, -COMPONENTS:]
    return _unit((vectors - mean) @ (axes / variances**WHITENING))


def _neighbour_graph(features: np.ndarray) -> sparse.csr_array:
    """Links each row to its nearest, discounting hubs: rows that are near to everything (Conneau et al. 2018)."""
    found = [_nearest(features, start) for start in range(0, len(features), ROWS_AT_ONCE)]
    candidates, cosines = (np.concatenate(parts) for parts in zip(*found, strict=True))

    hubness = np.sort(cosines, axis=1)[:, -NEIGHBOURS:].mean(axis=1)
    best = np.argsort(cosines - hubness[candidates] / 2, axis=1)[:, -NEIGHBOURS:]
    links = np.take_along_axis(candidates, best, axis=1).ravel()

    weights = np.full(len(links), 1 / NEIGHBOURS, dtype=np.float32)
    starts = np.arange(0, len(links) + 1, NEIGHBOURS)
    return sparse.csr_array((weights, links, starts), shape=(len(features), len(features)))


def _nearest(features: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
    cosines = features[start : start + ROWS_AT_ONCE] @ features.T
    np.fill_diagonal(cosines[:, start:], -np.inf)

    nearest = np.argpartition(cosines, -NEIGHBOUR_CANDIDATES, axis=1)[:, -NEIGHBOUR_CANDIDATES:].copy()
    return nearest, np.take_along_axis(cosines, nearest, axis=1)


def _unit(rows: np.ndarray) -> np.ndarray:
    return (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)).astype(np.float32)
