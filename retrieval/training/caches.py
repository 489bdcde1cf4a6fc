"""What a frozen part of a model makes of each input, in files that outlast a kill."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

AT_ONCE = 8


class Cache:
    def __init__(self, path: Path, count: int, run: Callable[[np.ndarray], Sequence[torch.Tensor]]) -> None:
        """`run` takes the numbers of some inputs, and gives a tensor for each of `arrays`."""
        self._run, done = torch.no_grad()(run), path.with_suffix(".done")
        mode: Any = "r+" if done.exists() and done.stat().st_size == count else "w+"
        self.arrays = [
            np.memmap(path.with_suffix(f".{number}"), np.float16, mode, shape=(count, *one.shape[1:]))
            for number, one in enumerate(self._run(np.array([0])))
        ]
        self._is_done = np.memmap(done, bool, mode, shape=count)

    def fill(self, rows: np.ndarray) -> Iterator[int]:
        """Yields how many of them are there."""
        missing = rows[~self._is_done[rows]]
        for start in range(0, len(missing), AT_ONCE):
            some = missing[start : start + AT_ONCE]
            for array, values in zip(self.arrays, self._run(some), strict=True):
                array[some] = values.cpu().numpy()
            self._is_done[some] = True
            yield len(rows) - len(missing) + start + len(some)
