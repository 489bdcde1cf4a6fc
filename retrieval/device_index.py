"""Exact search and multi-source scoring on a torch device. On a GPU, a million vectors need no inverted file."""

from typing import NamedTuple

import numpy as np
import torch

from retrieval.batching import Batcher
from retrieval.halving import Halving
from retrieval.index import Index, as_mask, nearer_first
from retrieval.scoring import SOFTNESS, Blend

BLOCK = 2**16  # rows
PROBES_AT_ONCE = 64
SHARE_OF_THE_DEVICE = 0.5  # what is left is the encoder's


class _Request(NamedTuple):
    probes: np.ndarray
    count: int  # type: ignore[assignment]
    among: np.ndarray
    blend: Blend | None


class DeviceIndex(Index):
    """Whole blocks of vectors stay on the device while it has room. The others are sent over for each batch."""

    can_fuse = True

    def __init__(self, dimensions: int, device: str) -> None:
        super().__init__(dimensions)
        self._device, self._blocks = torch.device(device), list[torch.Tensor]()
        self._batches, self._search = Halving(PROBES_AT_ONCE), Batcher(self._search_all)

    def nearest(
        self, probes: np.ndarray, count: int, *, among: np.ndarray | None = None, blend: Blend | None = None
    ) -> np.ndarray:
        """With a `blend`, by the fused score."""
        return self._search(_Request(np.atleast_2d(probes).astype(np.float32), count, as_mask(among, len(self)), blend))

    @torch.inference_mode()
    def _search_all(self, requests: list[_Request]) -> list[np.ndarray]:
        rows, probes = self._rows, np.concatenate([request.probes for request in requests])
        askers = [request for request in requests for _ in request.probes]

        def search(some: slice) -> list[np.ndarray]:
            scores = self._scores(rows, self._sent(probes[some]))
            return [self._best(own, request) for own, request in zip(scores, askers[some], strict=True)]

        found = iter([best for batch in self._batches.run(search, len(probes)) for best in batch])
        return [nearer_first(np.array([next(found) for _ in request.probes])) for request in requests]

    def _scores(self, rows: np.ndarray, probes: torch.Tensor) -> torch.Tensor:
        """In float32: a text's cosines differ by less than float16 can tell."""
        blocks = (self._block(rows, start) for start in range(0, len(rows), BLOCK))
        return torch.cat([probes[:, :0], *(probes @ block.float().T for block in blocks)], dim=1)

    def _block(self, rows: np.ndarray, start: int) -> torch.Tensor:
        if (number := start // BLOCK) < len(self._blocks):
            return self._blocks[number]

        block = self._sent(rows[start : start + BLOCK])
        if len(block) == BLOCK and number == len(self._blocks) and self._is_roomy():
            self._blocks.append(block)
        return block

    def _is_roomy(self) -> bool:
        if self._device.type != "cuda":
            return True
        total = torch.cuda.get_device_properties(self._device).total_memory
        return torch.cuda.memory_allocated(self._device) < SHARE_OF_THE_DEVICE * total

    def _best(self, cosines: torch.Tensor, request: _Request) -> np.ndarray:
        scores = self._fused(cosines, request.blend) if request.blend else cosines
        scores = scores[: len(request.among)].masked_fill(~self._sent(request.among), -torch.inf)
        return scores.topk(min(request.count, int(np.count_nonzero(request.among)))).indices.cpu().numpy()

    def _fused(self, cosines: torch.Tensor, blend: Blend) -> torch.Tensor:
        """As `scoring.fused` has it. Of the items that share a row, the best counts."""
        look = 0.5 + 0.5 * torch.tanh((cosines - blend.usual) / blend.spread / SOFTNESS)
        is_indexed = blend.rows < len(cosines)
        metadata = self._sent(blend.shares) @ self._sent(blend.sources[:, is_indexed])
        of_rows = torch.zeros_like(look).scatter_reduce(0, self._sent(blend.rows[is_indexed]), metadata, "amax")
        return (1 - float(blend.shares.sum())) * look + of_rows

    def _sent(self, array: np.ndarray) -> torch.Tensor:
        return torch.tensor(array, device=self._device)
