"""Frozen towers whose last blocks have low-rank experts (LoRA: Hu et al. 2021), weighted by a router.

peft mixes adapters with one weight for a whole batch, and here each image and text has its own.
"""

from typing import Any

import torch
from torch import nn
from torch.nn.functional import layer_norm

BLOCKS, RANK, ROUTER_WIDTH = 2, 8, 64


class Experts(nn.Module):
    """A linear layer, to whose output each expert adds its weighted part."""

    def __init__(self, frozen: nn.Linear, count: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, count * RANK, bias=False)
        self.up = nn.Linear(count * RANK, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)
        self.weights: torch.Tensor | None = None  # a row for each input. With none, the layer is as it was

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        if self.weights is None:
            return self.frozen(tokens)
        return self.frozen(tokens) + self.up(self.down(tokens) * self.weights.repeat_interleave(RANK, dim=1)[:, None])


class Trunk(nn.Module):
    """The blocks below the experts. While it holds their output, they are not run again."""

    def __init__(self, blocks: nn.ModuleList) -> None:
        super().__init__()
        self.blocks = blocks
        self.held: torch.Tensor | None = None

    def forward(self, hidden: torch.Tensor, *more: Any, **options: Any) -> torch.Tensor:
        if self.held is None:
            for block in self.blocks:
                hidden = block(hidden, *more, **options)
            self.held = hidden
        return self.held


class Routed(nn.Module):
    """The router reads this side's frozen vector and the other side's, which is zeros when it is not known.

    One thread at a time may run it.
    """

    def __init__(self, tower: Any, encoder: Any, dimensions: int, count: int) -> None:
        """`encoder` is the part of the tower that has its blocks."""
        super().__init__()
        self.tower = tower.requires_grad_(False)
        self._trunk, self.top = [Trunk(encoder.layers[:-BLOCKS])], list(encoder.layers[-BLOCKS:])
        encoder.layers = nn.ModuleList([*self._trunk, *self.top])
        self._layers = [encoder.layers]

        self._experts = []
        for block in self.top:
            for name, layer in list(block.named_modules()):
                if isinstance(layer, nn.Linear):
                    self._experts.append(Experts(layer, count))
                    block.set_submodule(name, self._experts[-1])
        self.router = nn.Sequential(nn.Linear(2 * dimensions, ROUTER_WIDTH), nn.GELU(), nn.Linear(ROUTER_WIDTH, count))

    def frozen(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The trunk's output, and the vector that the tower gave before it had experts."""
        self._set(None, None)
        own = self.tower(*inputs)
        hidden = self._trunk[0].held
        self._set(None, None)
        return hidden, own  # type: ignore[return-value]

    def below(self, *inputs: torch.Tensor) -> torch.Tensor:
        """The trunk's output alone, which spares the blocks above it."""
        del self._layers[0][1:]
        try:
            return self.frozen(*inputs)[0]
        finally:
            self._layers[0].extend(self.top)

    def adapted(
        self, hidden: torch.Tensor, own: torch.Tensor, other: torch.Tensor | None, *inputs: torch.Tensor
    ) -> torch.Tensor:
        sides = own, torch.zeros_like(own) if other is None else other.to(own.dtype)
        logits = self.router(torch.cat([layer_norm(side, side.shape[1:]) for side in sides], dim=1))
        self._set(hidden, logits.softmax(dim=1))
        vectors = self.tower(*inputs)
        self._set(None, None)
        return vectors

    def _set(self, hidden: torch.Tensor | None, weights: torch.Tensor | None) -> None:
        self._trunk[0].held = hidden
        for experts in self._experts:
            experts.weights = weights


class RoutedImages(Routed):
    def __init__(self, tower: Any, dimensions: int, count: int) -> None:
        super().__init__(tower, tower.vision.encoder, dimensions, count)

    def forward(self, pixels: torch.Tensor, other: torch.Tensor | None = None) -> torch.Tensor:
        return self.adapted(*self.frozen(pixels), other, pixels)


class RoutedTexts(Routed):
    def __init__(self, tower: Any, dimensions: int, count: int) -> None:
        super().__init__(tower, tower.text.encoder, dimensions, count)
        self.token_table = tower.token_table

    def forward(self, ids: torch.Tensor, rows: torch.Tensor, other: torch.Tensor | None = None) -> torch.Tensor:
        return self.adapted(*self.frozen(ids, rows), other, ids, rows)
