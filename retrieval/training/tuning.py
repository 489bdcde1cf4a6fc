"""The second phase: the last blocks of both backbones learn too, at a lower rate."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import adaptive_avg_pool2d, normalize

from retrieval.encoders.towers import image_tower, load_model, text_tower
from retrieval.training.batches import Batches
from retrieval.training.change_model import ChangeModel
from retrieval.training.descent import Step
from retrieval.training.examples import Examples, Raw, Recipe
from retrieval.training.fitting import fit

BLOCKS, BATCH = 2, 16
BACKBONE_RATE, HEAD_RATE = 1e-5, 5e-5


class Backbones:
    """Gives what `Cached` does, from the pixels and the words."""

    def __init__(self, recipe: Recipe, examples: Examples, raw: Raw, device: str) -> None:
        self._examples, self._raw, self._device = examples, raw, device
        self._folders = {"image": Path(recipe.image_backbone), "text": Path(recipe.text_backbone)}
        self._models = {role: load_model(folder, torch.float32) for role, folder in self._folders.items()}

        self._image = image_tower(self._models["image"], self._folders["image"]).requires_grad_(False).to(device)
        self._text = text_tower(self._models["text"]).requires_grad_(False).to(device)
        self.tuned = nn.ModuleList([*_last_blocks(self._image), *_last_blocks(self._text)]).requires_grad_()

    def grids(self, chips: np.ndarray) -> torch.Tensor:
        tokens = self._image.with_patches(torch.tensor(self._raw.pixels[chips], device=self._device))[1]
        across, side = round(tokens.shape[1] ** 0.5), round(self._examples.grids.shape[1] ** 0.5)
        cells = adaptive_avg_pool2d(normalize(tokens, dim=-1).mT.unflatten(-1, (across, across)), side).flatten(2).mT

        has_data = torch.tensor(self._examples.grids[chips].any(axis=-1, keepdims=True), device=self._device)
        return normalize(cells, dim=-1) * has_data

    def phrases(self, phrases: np.ndarray) -> torch.Tensor:
        """`phrases` are in rising order."""
        terms = self._raw.terms[np.isin(self._raw.terms[:, 0], phrases)]
        prompts, columns = np.unique(terms[:, 1].astype(np.int64), return_inverse=True)
        weights = np.zeros((len(phrases), len(prompts)), dtype=np.float32)
        np.add.at(weights, (np.searchsorted(phrases, terms[:, 0]), columns), terms[:, 2])

        ids = torch.tensor(self._raw.token_ids[prompts])
        vectors = normalize(self._text(ids.to(self._device), self._text.token_table[ids].to(self._device)), dim=-1)
        words = torch.tensor(self._examples.phrases[phrases, vectors.shape[1] :], device=self._device)
        return torch.cat([normalize(torch.tensor(weights, device=self._device) @ vectors, dim=-1), words], dim=1)

    def save(self, out: Path) -> None:
        """As whole checkpoints, in `image/` and `text/`, which any later step can load as it loads the originals."""
        for role, folder in self._folders.items():
            learned = {name: values for name, values in self._models[role].named_parameters() if values.requires_grad}
            whole = load_model(folder, torch.float32)
            whole.load_state_dict(learned, strict=False)

            shutil.copytree(folder, out / role, ignore=shutil.ignore_patterns("model*", ".*"), dirs_exist_ok=True)
            whole.save_pretrained(out / role)


def tune(
    model: ChangeModel, examples: Examples, backbones: Backbones, epochs: int, seed: int, checkpoint: Path
) -> Iterator[Step]:
    rates = [(list(model.parameters()), HEAD_RATE), (list(backbones.tuned.parameters()), BACKBONE_RATE)]
    yield from fit(model, examples, backbones, Batches(examples, BATCH), rates, epochs, seed, checkpoint)


def _last_blocks(tower: Any) -> list[nn.Module]:
    """Every family names its stack of blocks differently, and in all of them it is the longest list."""
    stacks = [list(one) for one in tower.modules() if isinstance(one, nn.ModuleList)]
    return max(stacks, key=len)[-BLOCKS:]
