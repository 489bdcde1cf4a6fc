"""Puts a checkpoint's towers together. One that Terrasift trained holds only what it adds to its base."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from retrieval.encoders.checkpoints import EXPERTS, STUDENT, Checkpoint, base_of, config_in
from retrieval.encoders.experts import RoutedImages, RoutedTexts
from retrieval.encoders.student import Student
from retrieval.encoders.towers import image_tower, load_model, text_tower


class Towers(nn.Module):
    def __init__(self, checkpoint: Checkpoint, dtype: torch.dtype) -> None:
        super().__init__()
        base, config = base_of(checkpoint), config_in(checkpoint.folder)
        model = load_model(base.folder, dtype)
        self.config = model.config
        self.image: Any = image_tower(model, base.folder) if base.sees else None
        self.text: Any = text_tower(model) if base.reads else None
        self.requires_grad_(False)

        if checkpoint.family == EXPERTS:
            self.add_experts(base.dimensions, config["experts"])
        elif checkpoint.family == STUDENT:
            self.image = Student(base.dimensions)
        if checkpoint != base:
            self.load_state_dict(load_file(checkpoint.folder / "model.safetensors"), strict=False)
        self.to(dtype).eval()

    def add_experts(self, dimensions: int, count: int) -> None:
        self.image, self.text = RoutedImages(self.image, dimensions, count), RoutedTexts(self.text, dimensions, count)

    def save(self, folder: Path, family: str, base: Checkpoint, **more: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        save_file({name: one.cpu().contiguous() for name, one in learned(self).items()}, folder / "model.safetensors")
        config = {"model_type": family, "base": base.name, "base_version": base.version, "hidden_size": base.dimensions}
        (folder / "config.json").write_text(json.dumps(config | more))


def learned(module: nn.Module) -> dict[str, torch.Tensor]:
    """All of its state but the frozen weights."""
    state = module.state_dict(keep_vars=True).items()
    return {name: one.detach() for name, one in state if one.requires_grad or not isinstance(one, nn.Parameter)}
