"""Runs the towers in torch: the path for a GPU."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from retrieval.batching import Batcher
from retrieval.encoders.assembling import Towers
from retrieval.encoders.checkpoints import find_backbone
from retrieval.halving import Halving


class TorchBackend:
    batch_size = 128

    def __init__(self, checkpoint_folder: Path, device: str, dtype: torch.dtype = torch.float16) -> None:
        towers = Towers(find_backbone(str(checkpoint_folder)), dtype).to(device)
        self._image, self._text, self._device = towers.image, towers.text, device
        self._batches, self._texts = Halving(self.batch_size), Batcher(self._run_texts)
        self._lock = threading.Lock()  # A tower holds what it is working on.

    def run_images(self, pixels: np.ndarray, other: np.ndarray | None = None) -> np.ndarray:
        return self._run(lambda batch: [self._image(batch, **self._beside(batch, other))], pixels)[0]

    def run_images_and_patches(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        vectors, patches = self._run(self._image.with_patches, pixels)
        return vectors, patches

    def run_patches(self, pixels: np.ndarray) -> np.ndarray:
        return self.run_images_and_patches(pixels[None].copy())[1][0]

    def run_text(self, ids: np.ndarray, other: np.ndarray | None = None) -> np.ndarray:
        return self._texts(ids) if other is None else self._run_texts([ids], other)[0]

    def _beside(self, batch: torch.Tensor, other: np.ndarray | None) -> dict[str, torch.Tensor]:
        return {} if other is None else {"other": torch.tensor(other, device=self._device).expand(len(batch), -1)}

    def _run_texts(self, texts: list[np.ndarray], other: np.ndarray | None = None) -> list[np.ndarray]:
        """All are padded to one length."""

        def read(ids: torch.Tensor) -> list[torch.Tensor]:
            return [self._text(ids, self._text.token_table[ids.cpu()].to(self._device), **self._beside(ids, other))]

        return list(self._run(read, np.stack(texts))[0])

    @torch.inference_mode()
    def _run(self, tower: Callable[[torch.Tensor], Sequence[torch.Tensor]], inputs: np.ndarray) -> list[np.ndarray]:
        """Each of the tower's outputs, for all the inputs."""

        def work(some: slice) -> list[torch.Tensor]:
            batch = torch.from_numpy(inputs[some]).to(self._device)
            with self._lock:
                outputs = tower(batch)
            return [output.cpu() for output in outputs]

        outputs = zip(*self._batches.run(work, len(inputs)), strict=True)
        return [torch.cat(output).float().numpy() for output in outputs]
