"""Trains the experts of both towers together with the heads, on the trunks' cached activations."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import normalize

from retrieval.encoders import find_checkpoint
from retrieval.encoders.assembling import Towers
from retrieval.encoders.checkpoints import EXPERTS
from retrieval.learning.batches import Batch, Batches
from retrieval.learning.lessons import EXPERT_COUNT, LORA, Lessons, Plan
from retrieval.learning.losses import symmetric_distillation
from retrieval.learning.pupil import Pupil
from retrieval.training.caches import Cache
from retrieval.training.descent import Step, descend
from retrieval.training.examples import Raw

BATCH, ALIKE = 32, 4
RATE, HEADS_FACTOR = 2e-3, 0.1
DISTILLATION = 0.2
# The share of a batch that is routed with the other side. Half of those get a wrong partner, as in a re-ranking.
WITH_BOTH = 0.5


class Adapting:
    def __init__(self, plan: Plan, raw: Raw, vectors: np.ndarray, folder: Path, device: str) -> None:
        """`vectors` are the encoder's, of the images."""
        self._plan, self._raw, self._tensor = plan, raw, partial(torch.tensor, device=device)
        self._base, self._count = find_checkpoint(plan.encoder), 1 if plan.method == LORA else EXPERT_COUNT
        self._towers = Towers(self._base, torch.float32)
        self._towers.add_experts(self._base.dimensions, self._count)
        self._towers.to(device)

        image, text = self._towers.image, self._towers.text
        self._images = Cache(
            folder / "images",
            len(vectors),
            lambda some: (image.below(*self._pixels(some)), self._tensor(vectors[some])),
        )
        self._prompts = Cache(folder / "prompts", len(raw.token_ids), lambda some: text.frozen(*self._tokens(some)))

        self._inner: dict[nn.Module, torch.Tensor] = {}
        for block in (*image.top, *text.top):
            block.register_forward_hook(lambda block, _, hidden: self._inner.update({block: hidden.mean(dim=1)}))

    def cache(self, images: np.ndarray, texts: np.ndarray) -> Iterator[float]:
        """Yields the share that is done, by tokens."""
        prompts = np.unique(self._terms_of(texts)[:, 1]).astype(np.int64)
        of_images, of_prompts = (
            len(images) * self._images.arrays[0][0].size,
            len(prompts) * self._prompts.arrays[0][0].size,
        )
        share = of_images / (of_images + of_prompts)
        yield from (share * done / len(images) for done in self._images.fill(images))
        yield from (share + (1 - share) * done / len(prompts) for done in self._prompts.fill(prompts))

    def texts_drawn(self, lessons: Lessons) -> np.ndarray:
        """An epoch takes one text for each image, so many are never needed."""
        return np.unique(np.concatenate([batch.texts for batch in self._drawn(lessons)[0]]))

    def train(self, pupil: Pupil, lessons: Lessons, checkpoint: Path | None) -> Iterator[Step]:
        rates = [([one for one in self._towers.parameters() if one.requires_grad], RATE), *pupil.rates(HEADS_FACTOR)]
        return descend(pupil, rates, *self._drawn(lessons), partial(self._loss, pupil), checkpoint)

    def save(self, out: Path) -> None:
        self._towers.save(out, EXPERTS, self._base, experts=self._count)

    @torch.no_grad()
    def images(self, rows: np.ndarray) -> np.ndarray:
        """As the index will have them, at a fifth of the cost of encoding them anew."""
        return self._adapted(self._towers.image, self._images, rows, None, self._pixels).cpu().numpy()

    @torch.no_grad()
    def texts(self, rows: np.ndarray) -> np.ndarray:
        """`rows` are in order."""
        return self._read(rows, self._tensor(np.zeros((len(rows), self._base.dimensions), "f4")))[0].cpu().numpy()

    def _drawn(self, lessons: Lessons) -> tuple[Iterator[Batch], int]:
        batches = Batches(lessons, BATCH, alike=ALIKE, all_texts=False)
        steps = self._plan.epochs * len(batches)
        return islice(batches.drawn(0), steps), steps

    def _terms_of(self, texts: np.ndarray) -> np.ndarray:
        return self._raw.terms[np.isin(self._raw.terms[:, 0], texts)]

    def _loss(self, pupil: Pupil, batch: Batch) -> torch.Tensor:
        for_images, for_texts = self._partners(pupil, batch)
        images = self._adapted(self._towers.image, self._images, batch.images, for_images, self._pixels)
        texts, weights = self._read(batch.texts, for_texts)
        return pupil.loss(batch, (images, texts)) + self._distillation(batch, weights.clamp(min=0))

    def _read(self, texts: np.ndarray, for_texts: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Their vectors, and each one's weights for the prompts that were read."""
        # A prompt that is taken away from a text is shared by many, and is read by itself.
        terms = self._terms_of(texts)
        text, prompt = np.searchsorted(texts, terms[:, 0]), terms[:, 1].astype(np.int64)
        reads, column = np.unique(np.c_[prompt, np.where(terms[:, 2] > 0, text, -1)], axis=0, return_inverse=True)
        others = for_texts[reads[:, 1]] * self._tensor(reads[:, 1:] >= 0)
        prompts = self._adapted(self._towers.text, self._prompts, reads[:, 0], others, self._tokens)

        weights = np.zeros((len(texts), len(reads)), np.float32)
        np.add.at(weights, (text, column), terms[:, 2])
        return normalize(self._tensor(weights) @ prompts, dim=1), self._tensor(weights)

    def _partners(self, pupil: Pupil, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """What each image and each text is shown of the other side. An image and its text see each other."""
        images, texts = pupil.images(batch.images), pupil.texts[batch.texts]
        for_images, for_texts = torch.zeros_like(images), torch.zeros_like(texts)
        if self._plan.cross_modal:
            is_wanted = self._tensor(batch.matches) ^ (torch.rand(len(images), 1) < 0.5).to(images.device)
            partners = (images @ texts.T + 2 * is_wanted).argmax(dim=1).tolist()
            chosen = {partners[image]: image for image in range(len(images)) if torch.rand(()) < WITH_BOTH}
            for_images[[*chosen.values()]], for_texts[[*chosen]] = texts[[*chosen]], images[[*chosen.values()]]
        return for_images, for_texts

    def _distillation(self, batch: Batch, prompts_of_texts: torch.Tensor) -> torch.Tensor | float:
        image = np.flatnonzero(batch.matches.any(axis=1))
        if not self._plan.distillation or len(image) < 2:
            return 0

        prompts = prompts_of_texts[batch.matches[image].argmax(axis=1)]
        blocks = zip(self._towers.image.top, self._towers.text.top, strict=True)
        each = [symmetric_distillation(self._inner[seen][image], prompts @ self._inner[read]) for seen, read in blocks]
        return DISTILLATION * torch.stack(each).mean()

    def _adapted(self, tower: Any, cache: Cache, rows: np.ndarray, other: Any, inputs: Any) -> torch.Tensor:
        hidden, own = (self._tensor(values[rows]).float() for values in cache.arrays)
        return normalize(tower.adapted(hidden, own, other, *inputs(rows)), dim=1)

    def _pixels(self, rows: np.ndarray) -> tuple[torch.Tensor]:
        return (self._tensor(self._raw.pixels[rows]),)

    def _tokens(self, rows: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        ids = self._tensor(self._raw.token_ids[rows])
        return ids, self._towers.text.token_table[ids.cpu()].to(ids.device)
