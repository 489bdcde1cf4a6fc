"""Trains the experts of both towers together with the heads, on the trunks' cached activations."""

from collections.abc import Callable, Iterator
from functools import partial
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
from retrieval.training.descent import Step, descend
from retrieval.training.examples import Raw

BATCH, ALIKE, CACHED_AT_ONCE = 32, 4, 16
RATE, HEADS_FACTOR = 2e-3, 0.1
DISTILLATION = 0.2
# The share of a batch that is routed with the other side. Half of those get a wrong partner, as in a re-ranking.
WITH_BOTH = 0.5


class Cache:
    """A trunk's output and the frozen vector for each input, in files that outlast a kill."""

    def __init__(self, path: Path, count: int, run: Callable[[slice], tuple[torch.Tensor, torch.Tensor]]) -> None:
        self._run, self._done = run, path.with_suffix(".done")
        mode = "r+" if self._done.exists() else "w+"
        with torch.no_grad():
            self.hidden, self.own = (
                np.memmap(path.with_suffix(suffix), np.float16, mode, shape=(count, *one.shape[1:]))  # type: ignore[call-overload]
                for suffix, one in zip((".hidden", ".own"), run(slice(1)), strict=True)
            )

    def fill(self) -> Iterator[int]:
        """Yields how many are there."""
        # The count is the file's length, which a kill cannot garble.
        with self._done.open("ab", buffering=0) as done:
            for start in range(done.tell(), len(self.own), CACHED_AT_ONCE):
                some = slice(start, start + CACHED_AT_ONCE)
                with torch.no_grad():
                    self.hidden[some], self.own[some] = (one.cpu().numpy() for one in self._run(some))
                done.write(bytes(len(self.own[some])))
                yield done.tell()


class Adapting:
    def __init__(self, plan: Plan, raw: Raw, folder: Path, device: str) -> None:
        self._plan, self._raw, self._folder, self._tensor = plan, raw, folder, partial(torch.tensor, device=device)
        self._base, self._count = find_checkpoint(plan.encoder), 1 if plan.method == LORA else EXPERT_COUNT
        self._towers = Towers(self._base, torch.float32)
        self._towers.add_experts(self._base.dimensions, self._count)
        self._towers.to(device)

        image, text = self._towers.image, self._towers.text
        self._images = Cache(folder / "images", len(raw.pixels), lambda some: image.frozen(*self._pixels(some)))
        self._prompts = Cache(folder / "prompts", len(raw.token_ids), lambda some: text.frozen(*self._tokens(some)))

        self._inner: dict[nn.Module, torch.Tensor] = {}
        for block in (*image.top, *text.top):
            block.register_forward_hook(lambda block, _, hidden: self._inner.update({block: hidden.mean(dim=1)}))

    def cache(self) -> Iterator[float]:
        """Yields the share that is done, by tokens."""
        total = self._images.hidden.size + self._prompts.hidden.size
        for cache, before in ((self._images, 0), (self._prompts, self._images.hidden.size)):
            yield from ((before + done * cache.hidden[0].size) / total for done in cache.fill())

    def train(self, pupil: Pupil, lessons: Lessons, seed: int) -> Iterator[Step]:
        batches = Batches(lessons, BATCH, alike=ALIKE, all_texts=False)
        rates = [([one for one in self._towers.parameters() if one.requires_grad], RATE), *pupil.rates(HEADS_FACTOR)]
        steps, checkpoint = self._plan.epochs * len(batches), self._folder / "experts.kept"
        yield from descend(pupil, rates, batches.drawn(seed), steps, partial(self._loss, pupil), checkpoint)

    def save(self, out: Path) -> None:
        self._towers.save(out, EXPERTS, self._base, experts=self._count)

    def _loss(self, pupil: Pupil, batch: Batch) -> torch.Tensor:
        for_images, for_texts = self._partners(pupil, batch)
        images = self._adapted(self._towers.image, self._images, batch.images, for_images, self._pixels)

        # A prompt that is taken away from a text is shared by many, and is read by itself.
        terms = self._raw.terms[np.isin(self._raw.terms[:, 0], batch.texts)]
        text, prompt = np.searchsorted(batch.texts, terms[:, 0]), terms[:, 1].astype(np.int64)
        reads, column = np.unique(np.c_[prompt, np.where(terms[:, 2] > 0, text, -1)], axis=0, return_inverse=True)
        others = for_texts[reads[:, 1]] * self._tensor(reads[:, 1:] >= 0)
        prompts = self._adapted(self._towers.text, self._prompts, reads[:, 0], others, self._tokens)

        weights = np.zeros((len(batch.texts), len(reads)), np.float32)
        np.add.at(weights, (text, column), terms[:, 2])
        loss = pupil.loss(batch, (images, normalize(self._tensor(weights) @ prompts, dim=1)))
        return loss + self._distillation(batch, self._tensor(weights.clip(min=0)))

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

    def _adapted(self, tower: Any, cache: Cache, rows: np.ndarray, other: torch.Tensor, inputs: Any) -> torch.Tensor:
        hidden, own = (self._tensor(values[rows]).float() for values in (cache.hidden, cache.own))
        return normalize(tower.adapted(hidden, own, other, *inputs(rows)), dim=1)

    def _pixels(self, rows: np.ndarray | slice) -> tuple[torch.Tensor]:
        return (self._tensor(self._raw.pixels[rows]),)

    def _tokens(self, rows: np.ndarray | slice) -> tuple[torch.Tensor, torch.Tensor]:
        ids = self._tensor(self._raw.token_ids[rows])
        return ids, self._towers.text.token_table[ids.cpu()].to(ids.device)
