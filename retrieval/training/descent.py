"""Gradient descent that goes on from a checkpoint, and then ends with the weights that it would have had."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from math import cos, isfinite, pi
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import nn

DECAY = 0.05
WARM_UP = 0.1  # of the steps
SECONDS_BETWEEN_CHECKPOINTS = 20

Rates = list[tuple[list[nn.Parameter], float]]


class Step(NamedTuple):
    share: float  # that is done
    loss: float


def descend[Batch](
    model: nn.Module,
    rates: Rates,
    batches: Iterable[Batch],
    steps: int,
    loss_of: Callable[[Batch], torch.Tensor],
    checkpoint: Path | None,
) -> Iterator[Step]:
    """AdamW, warmed up and then on a cosine. `batches` must be the same each time, and cheap to pass over."""
    groups = [{"params": parameters, "lr": rate} for parameters, rate in rates]
    optimiser = torch.optim.AdamW(groups, weight_decay=DECAY, fused=True)
    start = _restore(checkpoint, model, optimiser) if checkpoint and checkpoint.exists() else 0
    stored_at = time.monotonic()

    model.train()
    for step, batch in enumerate(islice(batches, start, steps), start):
        for group, (_, rate) in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(1, (step + 1) / (WARM_UP * steps)) * (1 + cos(pi * step / steps)) / 2

        optimiser.zero_grad()
        (loss := loss_of(batch)).backward()
        optimiser.step()
        if not isfinite(value := loss.item()):
            raise ArithmeticError("The loss is not a number.")

        if checkpoint and (step + 1 == steps or time.monotonic() - stored_at >= SECONDS_BETWEEN_CHECKPOINTS):
            _store(checkpoint, step + 1, model, optimiser)
            stored_at = time.monotonic()
        yield Step((step + 1) / steps, value)
    model.eval()


def _changing(model: nn.Module, optimiser: torch.optim.Optimizer) -> dict[str, torch.Tensor]:
    weights = [one for group in optimiser.param_groups for one in group["params"]]
    return {f"weight {number}": one.detach() for number, one in enumerate([*weights, *model.buffers()])}


def _store(path: Path, step: int, model: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    state = _changing(model, optimiser) | {"step": torch.tensor(step), "dice": torch.get_rng_state()}
    for number, moments in optimiser.state_dict()["state"].items():
        state |= {f"moment {number} {name}": values for name, values in moments.items()}
    if (device := state["weight 0"].device).type == "cuda":
        state["device dice"] = torch.cuda.get_rng_state(device)

    save_file({name: one.cpu().contiguous() for name, one in state.items()}, partial := path.with_suffix(".partial"))
    partial.replace(path)


def _restore(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    stored, changing = load_file(path), _changing(model, optimiser)
    for name, values in changing.items():
        values.copy_(stored[name])

    state, weights = optimiser.state_dict(), list(changing.values())
    for kind, *place in map(str.split, stored):
        if kind == "moment":
            values, like = stored[" ".join([kind, *place])], weights[int(place[0])]
            # The fused step takes a moment to be laid out as its weight is.
            moment = torch.empty_like(like).copy_(values) if values.ndim else values
            state["state"].setdefault(int(place[0]), {})[place[1]] = moment
    optimiser.load_state_dict(state)

    torch.set_rng_state(stored["dice"])
    if "device dice" in stored and weights[0].is_cuda:
        torch.cuda.set_rng_state(stored["device dice"], weights[0].device)
    return int(stored["step"])
