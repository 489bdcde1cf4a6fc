"""Modules that scan the cells with Mamba (Gu and Dao, 2023)."""

import torch
from torch import nn
from transformers import MambaConfig
from transformers.models.mamba.modeling_mamba import MambaMixer

from retrieval.fusion.base import DROPOUT, LAYERS, WIDTH, Fusion, bottleneck


class ConcatMamba(Fusion):
    width = 2 * WIDTH

    def __init__(self, dimensions: int, cells: int) -> None:
        super().__init__(dimensions, cells)
        self.scan = _scan(self.width)

    def fuse(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        return self.scan(self.joined(before, after))


class BottleneckMamba(Fusion):
    def __init__(self, dimensions: int, cells: int) -> None:
        super().__init__(dimensions, cells)
        self.scan = nn.Sequential(bottleneck(), _scan(WIDTH))

    def fuse(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        return self.scan(self.joined(before, after))


class InterleavedMamba(Fusion):
    def __init__(self, dimensions: int, cells: int) -> None:
        super().__init__(dimensions, cells)
        self.scan = _scan(WIDTH)

    def fuse(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        return self.scan(self.joined(before, after).unflatten(-1, (2, WIDTH)).flatten(1, 2))


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        config = MambaConfig(hidden_size=width, state_size=16, conv_kernel=4, expand=2, use_associative_scan=False)
        self.mixer, self.dropout, self.norm = MambaMixer(config, 0), nn.Dropout(DROPOUT), nn.LayerNorm(width)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.norm(tokens + self.dropout(self.mixer(tokens)))


def _scan(width: int) -> nn.Module:
    return nn.Sequential(*(_Layer(width) for _ in range(LAYERS)))
