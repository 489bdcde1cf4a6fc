"""Runs the towers in torch: the path for a GPU."""

import threading
from pathlib import Path

import numpy as np
import torch

from retrieval.encoders.towers import ImageTower, TextTower, load_model, load_processor


class TorchBackend:
    batch_size = 128

    def __init__(self, checkpoint_folder: Path, device: str, dtype: torch.dtype = torch.float16) -> None:
        model = load_model(checkpoint_folder, dtype)
        self._device = device
        self._image = ImageTower(model, load_processor(checkpoint_folder)).to(device)
        self._text = TextTower(model).to(device)
        self._text_lock = threading.Lock()

    @torch.inference_mode()
    def run_images(self, pixels: np.ndarray) -> np.ndarray:
        batches = torch.from_numpy(pixels).split(self.batch_size)
        return torch.cat([self._image(batch.to(self._device)) for batch in batches]).float().cpu().numpy()

    @torch.inference_mode()
    def run_patches(self, pixels: np.ndarray) -> np.ndarray:
        return self._image.patches(torch.tensor(pixels[None], device=self._device)).float().cpu().numpy()

    @torch.inference_mode()
    def run_text(self, ids: np.ndarray) -> np.ndarray:
        tokens = torch.from_numpy(ids)[None]
        rows = self._text.token_table[tokens]
        with self._text_lock:
            return self._text(tokens.to(self._device), rows.to(self._device))[0].float().cpu().numpy()
