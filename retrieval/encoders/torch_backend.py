"""Runs the towers in torch: the path for a GPU."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from retrieval.batching import Batcher
from retrieval.encoders.checkpoints import find_backbone
from retrieval.encoders.towers import image_tower, load_model, text_tower
from retrieval.halving import Halving


class TorchBackend:
    batch_size = 128

    def __init__(self, checkpoint_folder: Path, device: str, dtype: torch.dtype = torch.float16) -> None:
        model = load_model(checkpoint_folder, dtype)
        self._device = device
        checkpoint = find_backbone(str(checkpoint_folder))
        if checkpoint.sees:
            self._image = image_tower(model, checkpoint_folder).to(device)
        if checkpoint.reads:
            self._text = text_tower(model).to(device)
        self._batches, self._texts = Halving(self.batch_size), Batcher(self._run_texts)

    def run_images(self, pixels: np.ndarray) -> np.ndarray:
        return self._run(lambda batch: [self._image(batch)], pixels)[0]

    def run_images_and_patches(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        vectors, patches = self._run(self._image.with_patches, pixels)
        return vectors, patches

    def run_patches(self, pixels: np.ndarray) -> np.ndarray:
        return self.run_images_and_patches(pixels[None].copy())[1][0]

    def run_text(self, ids: np.ndarray) -> np.ndarray:
        return self._texts(ids)

    def _run_texts(self, texts: list[np.ndarray]) -> list[np.ndarray]:
        """All are padded to one length."""

        def read(ids: torch.Tensor) -> list[torch.Tensor]:
            return [self._text(ids, self._text.token_table[ids.cpu()].to(self._device))]

        return list(self._run(read, np.stack(texts))[0])

    @torch.inference_mode()
    def _run(self, tower: Callable[[torch.Tensor], Sequence[torch.Tensor]], inputs: np.ndarray) -> list[np.ndarray]:
        """Each of the tower's outputs, for all the inputs."""

        def work(some: slice) -> list[torch.Tensor]:
            return [output.cpu() for output in tower(torch.from_numpy(inputs[some]).to(self._device))]

        outputs = zip(*self._batches.run(work, len(inputs)), strict=True)
        return [torch.cat(output).float().numpy() for output in outputs]
