"""Teaches a light student its teacher's vectors, and where its teacher attends."""

from collections.abc import Iterator
from functools import partial
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn.functional import adaptive_avg_pool2d, interpolate, kl_div, mse_loss, normalize

from retrieval.encoders import find_checkpoint
from retrieval.encoders.assembling import Towers
from retrieval.encoders.checkpoints import STUDENT
from retrieval.encoders.student import Student
from retrieval.learning.lessons import ATTENDED_IMAGES, Pictures, Plan
from retrieval.learning.losses import info_nce
from retrieval.training.descent import descend
from retrieval.training.launching import News

SIDE, BATCH, RATE = 160, 32, 2e-3
LEAST_STEPS = 40  # for the statistics of batch normalisation to settle
CONTRAST, ATTENTION = 0.1, 0.5
WATCHING = 0.15  # the share of the work that the teacher's attention takes


def distil(plan: Plan, folder: Path, out: Path, device: str) -> Iterator[News]:
    pictures, teacher, tensor = (
        Pictures.load(folder),
        find_checkpoint(plan.encoder),
        partial(torch.tensor, device=device),
    )
    towers, side = Towers(teacher, torch.float32), min(SIDE, max(pictures.pixels.shape[1], 64))
    if not (folder / "attention.npy").exists():
        yield from _watch(towers.image.to(device), pictures.pixels[:ATTENDED_IMAGES], folder, device)
    attended = tensor(np.load(folder / "attention.npy"))

    torch.manual_seed(0)
    student = towers.image = _new_student(Path(plan.start), torch.tensor(pictures.vectors).float()).to(device)

    def loss_of(drawn: tuple[np.ndarray, int]) -> torch.Tensor:
        rows, turn = drawn
        pixels = interpolate(
            tensor(pictures.pixels[rows]).permute(0, 3, 1, 2).float(), side, mode="bilinear", antialias=True
        )
        vectors, logits = student.pooled(student.cells(_turned(pixels, turn).permute(0, 2, 3, 1).contiguous()))

        wanted = (tensor(pictures.vectors[rows]).float() - student.centre) / student.scale
        own = torch.eye(len(rows), dtype=torch.bool, device=device)
        loss = mse_loss(vectors, wanted) + CONTRAST * info_nce(normalize(vectors) @ normalize(wanted).T, own).mean()
        if (is_attended := rows < len(attended)).any():
            where = adaptive_avg_pool2d(_turned(attended[rows[is_attended]], turn), isqrt(logits.shape[1])).flatten(1)
            guess = logits[tensor(is_attended)].log_softmax(dim=1)
            loss = loss + ATTENTION * kl_div(guess, normalize(where, p=1), reduction="sum") / len(rows)
        return loss

    count, dice = max(1, len(pictures.pixels) // BATCH), np.random.default_rng(0)
    epochs = max(plan.epochs, LEAST_STEPS // count)
    batches = (
        (rows, int(dice.integers(8)))
        for _ in range(epochs)
        for rows in np.array_split(dice.permutation(len(pictures.pixels)), count)
    )
    rates = [(list(student.parameters()), RATE)]
    for share, loss in descend(student, rates, batches, epochs * count, loss_of, folder / "student.kept"):
        yield News(WATCHING + (1 - WATCHING) * share, loss)
    towers.save(out, STUDENT, teacher, side=side)


def _watch(tower: Any, pixels: np.ndarray, folder: Path, device: str) -> Iterator[News]:
    """The weights with which SigLIP's head, or CLIP's class token in its last block, pools the patches."""
    maps: list[torch.Tensor] = []
    if tower.family == "clip":
        tower.vision.set_attn_implementation("eager")
        last = tower.vision.encoder.layers[-1].self_attn
        last.register_forward_hook(lambda *call: maps.append(call[2][1][:, :, 0, 1:].mean(dim=1)))
    else:
        tower.vision.head.attention.register_forward_hook(lambda *call: maps.append(call[2][1][:, 0]))

    for start in range(0, len(pixels), BATCH):
        with torch.no_grad():
            tower(torch.tensor(pixels[start : start + BATCH], device=device))
        yield News(WATCHING * start / len(pixels))

    across = isqrt(maps[0].shape[1])
    np.save(folder / "partial.npy", torch.cat(maps).view(-1, 1, across, across).cpu().numpy())
    (folder / "partial.npy").replace(folder / "attention.npy")


def _new_student(start: Path, vectors: torch.Tensor) -> Student:
    """From timm's weights for ImageNet. Its layers have other names than in transformers, and the same order."""
    student, weights = Student(vectors.shape[1]), load_file(start / "model.safetensors")
    student.centre.copy_(vectors.mean(dim=0))
    student.scale.copy_((vectors - student.centre).std().clamp(min=1e-4))

    later = sorted({name.rsplit(".", 2)[0] for name in weights if name.endswith("conv_pwl.weight")})
    names = ["conv_stem", "bn1", *(f"blocks.0.0.{name}" for name in ("conv_dw", "bn1", "conv_pw", "bn2"))]
    names += [f"{block}.{name}" for block in later for name in ("conv_pw", "bn1", "conv_dw", "bn2", "conv_pwl", "bn3")]
    layers = [one for one in student.backbone.modules() if isinstance(one, nn.Conv2d | nn.BatchNorm2d)]
    for layer, name in zip(layers, [*names, "conv_head", "bn2"], strict=True):
        layer.load_state_dict({part: weights[f"{name}.{part}"] for part in layer.state_dict()})
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 0.1  # transformers has TensorFlow's 0.997, which means the opposite in torch
    return student


def _turned(images: torch.Tensor, turn: int) -> torch.Tensor:
    """One of the eight ways to lay a square down. Seen from above, the ground is the same in all."""
    return (images.flip(-1) if turn >= 4 else images).rot90(turn, (-2, -1))
