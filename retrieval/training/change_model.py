"""A model of change as it is trained: a linear first stage, and a fusion module that re-ranks."""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import normalize

from retrieval.fusion.building import build_fusion
from retrieval.training.examples import Examples

SHARED, RANK = 256, 128
SAMPLE = 2048  # chips from which the inputs' mean and spread are taken
SHARPNESS = 12  # one over the temperature
DROPOUT, NOISE = 0.15, 0.7  # the noise is on the tokens, in their standard deviations


class PairTower(nn.Module):
    """From two grids to a unit vector. It does not depend on the text, so its output can be kept."""

    def __init__(self, module: str, sample: np.ndarray) -> None:
        super().__init__()
        tokens = torch.tensor(sample, dtype=torch.float32)
        self.centre = nn.Buffer(tokens.mean(dim=(0, 1)))
        self.scale = nn.Buffer(1 / (tokens - self.centre).std().clamp(min=1e-4))
        self.fusion = build_fusion(module, dimensions=sample.shape[2], cells=sample.shape[1])
        self.head = nn.Linear(self.fusion.width, SHARED)

    def forward(self, before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
        # A cell that either date lacks shows no change.
        is_shared = (before.abs().sum(-1, keepdim=True) * after.abs().sum(-1, keepdim=True) > 0).to(before.dtype)
        before, after = (self._noisy((grid - self.centre) * self.scale) * is_shared for grid in (before, after))
        return normalize(self.head(self.fusion(before, after)), dim=-1)

    def _noisy(self, tokens: torch.Tensor) -> torch.Tensor:
        return tokens + NOISE * torch.randn_like(tokens) if self.training else tokens


class ChangeModel(nn.Module):
    def __init__(self, module: str, examples: Examples, pair_vectors: np.ndarray) -> None:
        """`pair_vectors` are some of those that the first stage will be given."""
        super().__init__()
        text_width = 2 * examples.phrases.shape[1]
        self.tower = PairTower(module, examples.grids[:: max(1, len(examples.grids) // SAMPLE)])
        self.text_head = nn.Linear(text_width, SHARED)

        vectors = torch.tensor(pair_vectors, dtype=torch.float32)
        self.centre = nn.Buffer(vectors.mean(dim=0))
        self.scale = nn.Buffer(1 / (vectors - self.centre).std().clamp(min=1e-4))
        self.first_pair = nn.Linear(vectors.shape[1], RANK, bias=False)
        self.first_text = nn.Linear(text_width, RANK)
        self.dropout = nn.Dropout(DROPOUT)
        self._text_scale = examples.phrases.shape[1] ** 0.5

    def forward(self, grids: torch.Tensor, vectors: torch.Tensor, texts: torch.Tensor) -> list[torch.Tensor]:
        """Each stage's logits. `grids` and `texts` have before and after along their second axis."""
        words = self.dropout(texts.flatten(1) * self._text_scale)
        first = self.first_pair(self.dropout((vectors - self.centre) * self.scale)) / RANK**0.5
        return [
            SHARPNESS * first @ normalize(self.first_text(words), dim=-1).T,
            SHARPNESS * self.tower(grids[:, 0], grids[:, 1]) @ normalize(self.text_head(words), dim=-1).T,
        ]

    @torch.no_grad()
    def text_maps(self) -> dict[str, np.ndarray]:
        """Matrices that take a text's two phrases, and a one, to each stage's probe."""
        first, second = (
            torch.cat([head.weight * self._text_scale, head.bias[:, None]], dim=1)
            for head in (self.first_text, self.text_head)
        )
        maps = {"first": first, "to_index": self.first_pair.weight.T, "second": second}
        return {name: matrix.cpu().contiguous().numpy() for name, matrix in maps.items()}
