"""Runs the towers in torch: the path for a GPU."""

import threading
from pathlib import Path

import numpy as np
import torch

from retrieval.encoders.checkpoints import find_backbone
from retrieval.encoders.towers import image_tower, load_model, text_tower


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
        self._text_lock = threading.Lock()

    @torch.inference_mode()
    def run_images(self, pixels: np.ndarray) -> np.ndarray:
        batches = torch.from_numpy(pixels).split(self.batch_size)
        return torch.cat([self._image(batch.to(self._device)) for batch in batches]).float().cpu().numpy()

    @torch.inference_mode()
    def run_images_and_patches(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        batches = torch.from_numpy(pixels).split(self.batch_size)
        outputs = zip(*(self._image.with_patches(batch.to(self._device)) for batch in batches), strict=True)
        vectors, patches = (torch.cat(output).float().cpu().numpy() for output in outputs)
        return vectors, patches

    def run_patches(self, pixels: np.ndarray) -> np.ndarray:
        return self.run_images_and_patches(pixels[None].copy())[1][0]

    @torch.inference_mode()
    def run_text(self, ids: np.ndarray) -> np.ndarray:
        tokens = torch.from_numpy(ids)[None]
        rows = self._text.token_table[tokens]
        with self._text_lock:
            return self._text(tokens.to(self._device), rows.to(self._device))[0].float().cpu().numpy()
