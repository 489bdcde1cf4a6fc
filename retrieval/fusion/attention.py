"""Modules in which cells attend to each other."""

from math import isqrt

import torch
from torch import nn

from retrieval.fusion.base import DROPOUT, LAYERS, WIDTH, Fusion, bottleneck

HEADS, FEED_FORWARD = 16, 2048


class ConcatTransformer(Fusion):
    width = 2 * WIDTH

    def __init__(self, dimensions: int, cells: int) -> None:
        super().__init__(dimensions, cells)
        self.encoder = _encoder(self.width)

    def fuse(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        return self.encoder(self.joined(before, after))


class Tbf(Fusion):
    def __init__(self, dimensions: int, cells: int) -> None:
        super().__init__(dimensions, cells)
        self.encoder = nn.Sequential(bottleneck(), _encoder(WIDTH))

    def fuse(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        return self.encoder(self.joined(before, after))


class Tff(Fusion):
    """Each date attends to the difference, and a convolution block merges the two in each layer.

    A feed-forward of four widths and a learned table of positions are what give it its published size.
    """

    width = 2 * WIDTH

    def __init__(self, dimensions: int, cells: int) -> None:
        super().__init__(dimensions, cells)
        self.table = nn.Parameter(self.positions.clone())
        self.attentions = nn.ModuleList(_CrossAttention() for _ in range(LAYERS))
        self.merges = nn.ModuleList(_Merge() for _ in range(LAYERS))

    def fuse(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        difference, before, after = after - before, before + self.table, after + self.table
        merged = torch.zeros_like(torch.cat([before, after], dim=-1))
        for attend, merge in zip(self.attentions, self.merges, strict=True):
            before, after = attend(before, difference), attend(after, difference)
            merged = merge(merged + torch.cat([before, after], dim=-1))
        return merged


class _CrossAttention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, DROPOUT, batch_first=True)
        self.feed = nn.Sequential(
            nn.Linear(WIDTH, 4 * WIDTH), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(4 * WIDTH, WIDTH)
        )
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, tokens: torch.Tensor, difference: torch.Tensor) -> torch.Tensor:
        tokens = self.first_norm(tokens + self.attention(tokens, difference, difference, need_weights=False)[0])
        return self.second_norm(tokens + self.feed(tokens))


class _Merge(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.block = nn.Sequential(
            *(nn.Conv2d(2 * WIDTH, WIDTH, 1), nn.BatchNorm2d(WIDTH), nn.ReLU()),
            *(nn.Conv2d(WIDTH, WIDTH, 3, padding=1), nn.BatchNorm2d(WIDTH), nn.ReLU()),
            *(nn.Conv2d(WIDTH, 2 * WIDTH, 1), nn.BatchNorm2d(2 * WIDTH)),
        )
        self.norm = nn.LayerNorm(2 * WIDTH)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        grid = tokens.transpose(1, 2).unflatten(-1, (isqrt(tokens.shape[1]), -1))
        return self.norm((grid + self.block(grid)).relu().flatten(-2).transpose(1, 2))


def _encoder(width: int) -> nn.Module:
    layers = (nn.TransformerEncoderLayer(width, HEADS, FEED_FORWARD, DROPOUT, batch_first=True) for _ in range(LAYERS))
    return nn.Sequential(*layers)
