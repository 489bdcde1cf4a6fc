"""A chip's grid of tokens: a vector for each of its cells, row by row. A cell with no data has zeros."""

from math import isqrt

import numpy as np

from retrieval.vectors import normalise

BLANK_SHARE = 0.25  # of a cell's pixels, above which it counts as having no data
HALF_SURE, STEEPNESS = 0.17, 4  # a distance between cells


def pooled(tokens: np.ndarray, pixels: np.ndarray, side: int) -> np.ndarray:
    """From tokens of shape (images, patches, dimensions) to unit vectors of shape (images, side * side, dimensions)."""
    across = isqrt(tokens.shape[1])
    cells = normalise(_means(normalise(tokens).reshape(len(tokens), across, across, -1), side))
    is_blank = _means(~pixels.any(axis=-1, keepdims=True), side) > BLANK_SHARE
    return np.where(is_blank, 0, cells).reshape(len(tokens), side * side, -1)


def shared_cells(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where both dates have data."""
    return before.any(axis=-1) & after.any(axis=-1)


def distances(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """For each cell, one less the cosine between its dates, or zero where either has no data."""
    cosines = np.vecdot(before, after)
    return np.where(cosines == 0, 0, np.maximum(1 - cosines, 0))


def change_between(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return change_from(distances(before, after))


def change_from(apart: np.ndarray) -> np.ndarray:
    """From 0 to 1: how sure it is that something changed. It goes by the cell that differs most, and levels off."""
    greatest = apart.max(axis=-1) ** STEEPNESS
    return greatest / (greatest + HALF_SURE**STEEPNESS)


def _means(values: np.ndarray, side: int) -> np.ndarray:
    """Over the second and third axis, as adaptive average pooling does it."""
    length, cells = values.shape[1], np.arange(side)[:, None]
    is_in = (np.arange(length) >= cells * length // side) & (np.arange(length) < -(-(cells + 1) * length // side))
    weights = (is_in / is_in.sum(axis=1, keepdims=True)).astype(np.float32)
    return np.einsum("ij,njkd,lk->nild", weights, values.astype(np.float32), weights, optimize=True)
