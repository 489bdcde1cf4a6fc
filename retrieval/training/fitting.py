"""Fits a model of change, in either phase."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

import numpy as np
import torch

from retrieval.change.vectors import joined
from retrieval.training.batches import Batch, Batches
from retrieval.training.change_model import SAMPLE, ChangeModel
from retrieval.training.descent import Rates, Step, descend
from retrieval.training.examples import Examples
from retrieval.training.losses import multi_positive

BATCH = 32
RATE, DEEP_RATE = 1.5e-3, 2e-4
SHALLOW = ("subtraction", "mlp", "difference")
LEAST_STEPS = 100


class Features(Protocol):
    def grids(self, chips: np.ndarray) -> torch.Tensor: ...

    def phrases(self, phrases: np.ndarray) -> torch.Tensor: ...


class Cached:
    """The backbones' outputs as they were stored."""

    def __init__(self, examples: Examples, device: str) -> None:
        self._examples, self._device = examples, device

    def grids(self, chips: np.ndarray) -> torch.Tensor:
        return torch.tensor(self._examples.grids[chips], device=self._device).float()

    def phrases(self, phrases: np.ndarray) -> torch.Tensor:
        return torch.tensor(self._examples.phrases[phrases], device=self._device).float()


def new_model(module: str, examples: Examples, seed: int) -> ChangeModel:
    torch.manual_seed(seed)
    some = slice(None, None, max(1, len(examples.sides) // SAMPLE))
    return ChangeModel(module, examples, _pair_vectors(examples, examples.sides[some], examples.changes[some]))


def train_new_layers(
    model: ChangeModel, module: str, examples: Examples, epochs: int, seed: int, checkpoint: Path | None = None
) -> Iterator[Step]:
    """The first phase. A few examples get more epochs than asked for, since each is then only a step or two."""
    batches, features = Batches(examples, BATCH), Cached(examples, str(model.centre.device))
    heads = [values for name, values in model.named_parameters() if not name.startswith("tower.fusion.")]
    rates = [(heads, RATE), (list(model.tower.fusion.parameters()), RATE if module in SHALLOW else DEEP_RATE)]
    yield from fit(
        model, examples, features, batches, rates, max(epochs, LEAST_STEPS // len(batches)), seed, checkpoint
    )


def fit(
    model: ChangeModel,
    examples: Examples,
    features: Features,
    batches: Batches,
    rates: Rates,
    epochs: int,
    seed: int,
    checkpoint: Path | None,
) -> Iterator[Step]:
    """Leaves the model ready to be used."""
    dice, device = np.random.default_rng(seed), model.centre.device

    def loss_of(batch: Batch) -> torch.Tensor:
        vectors = torch.tensor(_pair_vectors(examples, batch.sides, batch.changes), device=device)
        logits = model(_each_once(features.grids, batch.sides), vectors, _each_once(features.phrases, batch.texts))
        matches = torch.tensor(batch.matches, dtype=torch.float32, device=device)
        return torch.stack([multi_positive(stage, matches) for stage in logits]).sum()

    drawn = (one for _ in range(epochs) for one in batches.epoch(dice))
    yield from descend(model, rates, drawn, epochs * len(batches), loss_of, checkpoint)


def _each_once(encode: Callable[[np.ndarray], torch.Tensor], wanted: np.ndarray) -> torch.Tensor:
    distinct, positions = np.unique(wanted, return_inverse=True)
    return encode(distinct)[torch.from_numpy(positions.reshape(wanted.shape))]


def _pair_vectors(examples: Examples, sides: np.ndarray, changes: np.ndarray) -> np.ndarray:
    return joined(examples.vectors[sides[:, 0]], examples.vectors[sides[:, 1]], changes)
