"""Search over pairs, which stores no vector for a pair.

A pair's vector is linear in those of its two chips. So a probe scores each chip once, however many pairs it joins.
"""

import threading

import numpy as np

from retrieval.change.vectors import joined, parts_of
from retrieval.index import ROWS_AT_ONCE, SAMPLE_SIZE, as_floats, nearer_first

# Above this many chips the first pass goes by their principal components, and its best are scored exactly.
EXACT_UP_TO, COMPONENTS = 16_384, 96
TIMES_AS_MANY, AT_LEAST = 2, 500
THINNING = 8


class PairIndex:
    """It answers as `Index` does, and is safe to share between threads."""

    can_fuse = False

    def __init__(self, dimensions: int) -> None:
        self._lock = threading.Lock()
        self._chips = np.empty((0, dimensions), np.float16)
        self._sides, self._changes = np.empty((2, 0), np.int64), np.empty(0, np.float32)
        self._axes: np.ndarray | None = None
        self._codes, self._fitted_on = np.empty((dimensions, 0), np.float32), 0
        self._sample: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self._changes)

    def put(self, start: int, chips: np.ndarray, sides: np.ndarray, changes: np.ndarray) -> None:
        """The pairs from row `start` on. `chips` are all that there are, and `sides` has each pair's two rows there."""
        with self._lock:
            self._chips, self._sample = max(chips, self._chips, key=len), None
            self._sides = np.concatenate([self._sides[:, :start], sides.T], axis=1)
            self._changes = np.concatenate([self._changes[:start], changes.astype(np.float32)])

    def sides(self, rows: np.ndarray) -> np.ndarray:
        return self._sides[:, rows].T

    def changes(self, rows: np.ndarray) -> np.ndarray:
        return self._changes[rows]

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        rows = np.asarray(rows, dtype=np.int64)
        before, after = (as_floats(self._chips[side]) for side in self._sides[:, rows])
        return joined(before, after, self._changes[rows])

    def sample(self) -> np.ndarray:
        """Vectors from all over the archive: the same ones until it grows."""
        with self._lock:
            if self._sample is None:
                self._sample = self.vectors(np.linspace(0, len(self) - 1, min(len(self), SAMPLE_SIZE), dtype=np.int64))
            return self._sample

    def nearest(self, probes: np.ndarray, count: int, *, among: np.ndarray | None = None) -> np.ndarray:
        """The rows that are among the `count` nearest to any probe, the nearer first. `among` masks the rows."""
        with self._lock:
            self._encode()
            codes, axes, sides, changes = self._codes, self._axes, self._sides, self._changes

        is_in = np.ones(len(changes), bool) if among is None else among[: len(changes)]
        left_out = np.r_[np.flatnonzero(~is_in), len(is_in) : len(changes)]
        wanted = count if axes is None else max(AT_LEAST, TIMES_AS_MANY * count)

        found = []
        for probe in np.atleast_2d(probes).astype(np.float32):
            *on_chips, weight = parts_of(probe)
            earlier, later = ((one if axes is None else one @ axes) @ codes for one in on_chips)
            scores = earlier[sides[0]] + later[sides[1]] + weight * changes
            scores[left_out] = -np.inf

            best = _best(scores, min(wanted, len(changes) - len(left_out)))
            found.append(best if axes is None else best[_best(self._scores(best, probe), min(count, len(best)))])
        return nearer_first(np.array(found))

    def _scores(self, rows: np.ndarray, probe: np.ndarray) -> np.ndarray:
        *on_chips, weight = parts_of(probe)
        scores = (as_floats(self._chips[side]) @ one for side, one in zip(self._sides[:, rows], on_chips, strict=True))
        return sum(scores, weight * self._changes[rows])

    def _encode(self) -> None:
        """Gives each chip a column of codes. The components are fitted again each time that the chips have doubled."""
        total = len(self._chips)
        if total > max(EXACT_UP_TO, 2 * self._fitted_on) and self._chips.shape[1] > COMPONENTS:
            sample = as_floats(self._chips[:: 1 + total // (4 * SAMPLE_SIZE)])
            self._axes = np.linalg.eigh(np.cov(sample.T))[1][:, -COMPONENTS:].astype(np.float32)
            self._codes, self._fitted_on = np.empty((COMPONENTS, 0), np.float32), total

        if starts := range(self._codes.shape[1], total, ROWS_AT_ONCE):
            new = (as_floats(self._chips[start : start + ROWS_AT_ONCE]).T for start in starts)
            codes = [self._codes, *(one if self._axes is None else self._axes.T @ one for one in new)]
            self._codes = np.concatenate(codes, axis=1, out=np.empty((len(self._codes), total), np.float32))


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """The best of a sample set a bar, so that few are left to sort."""
    sample = scores[::THINNING] if len(scores) > THINNING * count else scores
    bar = np.partition(sample, -count)[-count] if count else np.inf
    some = np.flatnonzero(scores >= bar)
    some = some[np.argpartition(-scores[some], count - 1)[:count]] if count else some
    return some[np.argsort(-scores[some], kind="stable")]
