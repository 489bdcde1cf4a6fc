"""Modules that fuse each cell by itself."""

import torch
from torch import nn

from retrieval.change.layout import cell_places
from retrieval.fusion.base import DROPOUT, WIDTH, Fusion

HIDDEN = 2560
FOCUS = 2  # how far the pooling leans to the cells that changed most


class Subtraction(Fusion):
    def __init__(self, dimensions: int, cells: int) -> None:
        super().__init__(dimensions, cells)
        self.map = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Dropout(DROPOUT))

    def fuse(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        return self.map(after - before + self.positions)


class Mlp(Fusion):
    def __init__(self, dimensions: int, cells: int) -> None:
        super().__init__(dimensions, cells)
        self.map = nn.Sequential(nn.Linear(2 * WIDTH, HIDDEN), nn.GELU(), nn.Dropout(DROPOUT), nn.Linear(HIDDEN, WIDTH))

    def fuse(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        return self.map(self.joined(before, after))


class Difference(Fusion):
    """Joins before, after, their signed difference and its absolute value.

    Beside the cells' mean it gives that of the cells which changed, and their lean to the bottom and to the right,
    since captions say where.
    """

    width = 4 * WIDTH

    def __init__(self, dimensions: int, cells: int) -> None:
        super().__init__(dimensions, cells)
        self.map = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(4 * WIDTH, WIDTH), nn.GELU())
        places = torch.tensor(cell_places(cells), dtype=torch.float32)
        self.pooling = nn.Buffer(torch.cat([torch.ones(cells, 1), places], dim=1).T, persistent=False)

    def forward(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        tokens = self.fuse(self.projection(before), self.projection(after))
        weights = torch.softmax(FOCUS * (after - before).square().mean(dim=-1, keepdim=True), dim=1)
        return torch.cat([tokens.mean(dim=1, keepdim=True), self.pooling @ (weights * tokens)], dim=1).flatten(1)

    def fuse(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        return self.map(torch.cat([before, after, after - before, (after - before).abs()], dim=-1))
