"""A light image tower: MobileNetV2 (Sandler et al. 2018), pooled by attention into its teacher's space."""

from typing import Any

import torch
from torch import nn
from transformers import MobileNetV2Config, MobileNetV2Model

from retrieval.encoders.towers import Seeing

CHANNELS, WIDTH = 1280, 1024


class ImageNet:
    image_mean, image_std = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Student(Seeing):
    def __init__(self, dimensions: int) -> None:
        config = MobileNetV2Config(tf_padding=False, layer_norm_eps=1e-5)
        backbone: Any = MobileNetV2Model(config, add_pooling_layer=False)
        super().__init__(backbone, ImageNet)

        self.backbone, self.attention = backbone, nn.Linear(CHANNELS, 1)
        self.direct = nn.Linear(CHANNELS, dimensions)
        self.deep = nn.Sequential(nn.Linear(CHANNELS, WIDTH), nn.GELU(), nn.Linear(WIDTH, dimensions))
        # Of the teacher's vectors, which differ little beside what they share.
        self.centre, self.scale = nn.Buffer(torch.zeros(dimensions)), nn.Buffer(torch.ones(()))

    def with_patches(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        cells = self.cells(pixels)
        return self.centre + self.scale * self.pooled(cells)[0], self.centre + self.scale * self._mapped(cells)

    def cells(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.backbone(self._values(pixels).permute(0, 3, 1, 2)).last_hidden_state.flatten(2).transpose(1, 2)

    def pooled(self, cells: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The centred and scaled vector, and the logits of where it attends."""
        logits = self.attention(cells)
        return self._mapped((logits.softmax(dim=1) * cells).sum(dim=1)), logits[..., 0]

    def _mapped(self, features: torch.Tensor) -> torch.Tensor:
        return self.direct(features) + self.deep(features)
