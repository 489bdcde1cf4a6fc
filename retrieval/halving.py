"""Runs batches on a device, and smaller ones once it has run out of memory."""

from collections.abc import Callable, Iterator

import torch


class Halving:
    def __init__(self, size: int) -> None:
        self.size = size

    def run[Result](self, work: Callable[[slice], Result], count: int) -> Iterator[Result]:
        """`work` on slices that cover `count` rows, in order. The size that fitted is kept for the next time."""
        start = 0
        while start < count:
            size = min(self.size, count - start)
            try:
                result = work(slice(start, start + size))
            except torch.OutOfMemoryError:
                if size == 1:
                    raise
                self.size = size // 2
            else:
                start += size
                yield result
