"""What all fusion modules share."""

from math import isqrt, pi

import torch
from torch import nn

WIDTH, LAYERS, DROPOUT = 320, 3, 0.25


class Fusion(nn.Module):
    """Takes two tensors of shape (pairs, cells, dimensions), and gives one of shape (pairs, width)."""

    width = WIDTH

    def __init__(self, dimensions: int, cells: int) -> None:
        super().__init__()
        self.projection = nn.Linear(dimensions, WIDTH)
        self.positions = nn.Buffer(_positions(isqrt(cells)), persistent=False)

    def forward(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        return self.fuse(self.projection(before), self.projection(after)).mean(dim=1)

    def fuse(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        """From projected tokens to the tokens that are averaged."""
        raise NotImplementedError

    def joined(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        return torch.cat([before + self.positions, after + self.positions], dim=-1)


def bottleneck() -> nn.Module:
    return nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.LayerNorm(WIDTH))


def _positions(side: int) -> torch.Tensor:
    """Waves across and down the grid, which have no parameters."""
    steps = (torch.arange(side) + 0.5) / side
    angles = torch.cartesian_prod(steps, steps)[..., None] * pi * torch.linspace(0.5, side / 2 + 0.5, WIDTH // 4)
    return torch.cat([angles.sin(), angles.cos()], dim=-1).flatten(1)
