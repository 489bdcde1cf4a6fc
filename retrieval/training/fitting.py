"""The loop that both phases of training share."""

from collections.abc import Callable, Iterator
from math import cos, pi
from typing import Protocol

import numpy as np
import torch

from retrieval.change.vectors import joined
from retrieval.training.batches import Batches
from retrieval.training.change_model import SAMPLE, ChangeModel
from retrieval.training.examples import Examples
from retrieval.training.losses import multi_positive

BATCH = 32
RATE, DEEP_RATE, DECAY = 1.5e-3, 2e-4, 0.05
SHALLOW = ("subtraction", "mlp", "difference")
WARM_UP = 0.1  # of the steps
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


def train_new_layers(model: ChangeModel, module: str, examples: Examples, epochs: int, seed: int) -> Iterator[float]:
    """The first phase. A few examples get more epochs than asked for, since each is then only a step or two."""
    batches, device = Batches(examples, BATCH), str(model.centre.device)
    heads = [values for name, values in model.named_parameters() if not name.startswith("tower.fusion.")]
    rates = [(heads, RATE), (list(model.tower.fusion.parameters()), RATE if module in SHALLOW else DEEP_RATE)]
    yield from fit(
        model, examples, Cached(examples, device), batches, rates, max(epochs, LEAST_STEPS // len(batches)), seed
    )


def fit(
    model: ChangeModel,
    examples: Examples,
    features: Features,
    batches: Batches,
    rates: list[tuple[list[torch.nn.Parameter], float]],
    epochs: int,
    seed: int,
) -> Iterator[float]:
    """Yields the share that is done after each step, and leaves the model ready to be used."""
    groups = [{"params": parameters, "lr": rate} for parameters, rate in rates]
    optimiser, steps = torch.optim.AdamW(groups, weight_decay=DECAY, fused=True), epochs * len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, _warm_then_cosine(steps))
    dice, device = np.random.default_rng(seed), model.centre.device

    model.train()
    for step, batch in enumerate(one for _ in range(epochs) for one in batches.epoch(dice)):
        vectors = torch.tensor(_pair_vectors(examples, batch.sides, batch.changes), device=device)
        logits = model(_each_once(features.grids, batch.sides), vectors, _each_once(features.phrases, batch.texts))
        matches = torch.tensor(batch.matches, dtype=torch.float32, device=device)

        optimiser.zero_grad()
        torch.stack([multi_positive(stage, matches) for stage in logits]).sum().backward()
        optimiser.step()
        schedule.step()
        yield (step + 1) / steps
    model.eval()


def _each_once(encode: Callable[[np.ndarray], torch.Tensor], wanted: np.ndarray) -> torch.Tensor:
    distinct, positions = np.unique(wanted, return_inverse=True)
    return encode(distinct)[torch.from_numpy(positions.reshape(wanted.shape))]


def _pair_vectors(examples: Examples, sides: np.ndarray, changes: np.ndarray) -> np.ndarray:
    return joined(examples.vectors[sides[:, 0]], examples.vectors[sides[:, 1]], changes)


def _warm_then_cosine(steps: int) -> Callable[[int], float]:
    return lambda step: min(1, (step + 1) / (WARM_UP * steps)) * (1 + cos(pi * step / steps)) / 2
