"""The heads as they are trained, with the parts that only training needs, and the sum of the losses."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn.functional import cross_entropy, dropout, embedding_bag, normalize, softplus

from retrieval.learning.batches import Batch
from retrieval.learning.heads import HEADS_FILE, SLOTS, image_head, text_head
from retrieval.learning.lessons import Lessons, Plan
from retrieval.learning.losses import drift, info_nce, triplets
from retrieval.training.descent import Rates

HIDDEN, DROPOUT = 512, 0.1
RATE, WORDS_RATE, CRITIC_RATE = 1e-3, 3e-2, 3e-3
OTHERS_IN_A_BATCH = 128
REVERSAL, MEANS_WEIGHT = 0.05, 12
RIDGE = 3.0
SAMPLE = 4096
BANK, FEWEST_FOR_A_BANK = 2048, 200


class Pupil(nn.Module):
    def __init__(self, lessons: Lessons, plan: Plan, device: str) -> None:
        super().__init__()
        self._plan, self._lessons, self._tensor = plan, lessons, partial(torch.tensor, device=device)
        self.texts, self._slots = _with_stand_ins(self._tensor(lessons.texts), self._tensor(lessons.slots))
        self._others, self._sensors = self._tensor(lessons.others).float(), self._tensor(lessons.sensors)
        self._common = self._tensor(lessons.common), self._tensor(lessons.common_slots)

        width = lessons.images.shape[1]
        self.weights = nn.ParameterDict({"words": torch.zeros(SLOTS, width)})
        self._add_side("image", torch.cat([self._others, self.images(slice(SAMPLE))]))
        self._add_side("text", torch.cat([self.texts[:SAMPLE], self._common[0]]))
        self.doubt = nn.Sequential(nn.Linear(2, 16), nn.GELU(), nn.Linear(16, 1))
        self.critic = nn.Sequential(nn.Linear(width - 2, 256), nn.GELU(), nn.Linear(256, int(self._sensors.max()) + 1))
        self.to(device)

    def rates(self, factor: float = 1) -> Rates:
        heads = [one for name, one in self.weights.items() if one.requires_grad and name != "words"]
        critics = [*self.doubt.parameters(), *self.critic.parameters()]
        return [(heads, factor * RATE), ([self.weights["words"]], factor * WORDS_RATE), (critics, CRITIC_RATE)]

    def images(self, which: np.ndarray | slice) -> torch.Tensor:
        """As the encoder gave them."""
        return self._tensor(self._lessons.images[which]).float()

    def loss(self, batch: Batch, adapted: tuple[torch.Tensor, torch.Tensor] | None = None) -> torch.Tensor:
        """`adapted` are the vectors of the batch's images and texts from towers with experts."""
        frozen = self.images(batch.images), self.texts[batch.texts]
        images, texts = adapted or frozen
        cosines = self._images_out(images, DROPOUT) @ self._texts_out(texts, self._slots[batch.texts], DROPOUT).T

        matches = self._tensor(batch.matches)
        if self._plan.loss == "infonce":
            each = info_nce(cosines, matches)
        else:
            each = triplets(cosines, matches, self._tensor(batch.rejected), frozen[1], self._plan.loss)
        if self._plan.uncertainty:
            each = self._doubted(each, [frozen[0] @ frozen[1].T, cosines.detach()], matches)

        # Each image counts once, however many texts it has.
        shares = (matches / matches.sum(dim=1, keepdim=True).clamp(min=1))[matches]
        loss = shares @ each / shares.sum() + self._drift()
        return loss + self._misalignment() if self._plan.alignment else loss

    def save(self, folder: Path) -> None:
        """The file appears whole, and marks the seed as finished."""
        folder.mkdir(parents=True, exist_ok=True)
        stored = {**self.weights, **self._banks()}
        save_file({name: one.detach().cpu().contiguous() for name, one in stored.items()}, folder / "partial")
        (folder / "partial").replace(folder / HEADS_FILE)

    def _banks(self) -> dict[str, torch.Tensor]:
        """A few texts say nothing of what people may ask, and would only hold back their own matches."""
        if len(self.texts) < FEWEST_FOR_A_BANK:
            return {}

        texts = self._texts_out(self.texts[:BANK], self._slots[:BANK], 0)
        return {"text_bank": texts, "image_bank": self._images_out(self._others[:BANK], 0)}

    def _add_side(self, side: str, sample: torch.Tensor) -> None:
        centre, width = sample.mean(dim=0), sample.shape[1]
        self.weights[f"{side}_centre"] = nn.Parameter(centre, requires_grad=False)
        self.weights[f"{side}_scale"] = nn.Parameter(1 / (sample - centre).std().clamp(min=1e-4), requires_grad=False)
        self.weights[f"{side}_in"] = torch.randn(width, HIDDEN) / width**0.5
        self.weights[f"{side}_bias"], self.weights[f"{side}_out"] = torch.zeros(HIDDEN), torch.zeros(HIDDEN, width)

    def _images_out(self, vectors: torch.Tensor, drop: float) -> torch.Tensor:
        return normalize(image_head(dict(self.weights), vectors, partial(dropout, p=drop)), dim=1)

    def _texts_out(self, vectors: torch.Tensor, slots: torch.Tensor, drop: float) -> torch.Tensor:
        words = embedding_bag(slots, self.weights["words"], mode="sum", padding_idx=0)
        counts = slots.count_nonzero(dim=1)
        return normalize(text_head(dict(self.weights), vectors, words, counts, partial(dropout, p=drop)), dim=1)

    def _doubted(self, each: torch.Tensor, fits: list[torch.Tensor], matches: torch.Tensor) -> torch.Tensor:
        """exp(-u) loss + u, with u learned from how well each match fits (Kendall and Gal, 2017)."""
        standings = [((one - one.mean(dim=0)) / one.std().clamp(min=1e-6))[matches] for one in fits]
        doubt = softplus(self.doubt(torch.stack(standings, dim=1)))[:, 0]
        usual = each.detach().median().clamp(min=1e-3)
        return (-doubt).exp() * each + usual * doubt

    def _drift(self) -> torch.Tensor:
        """Common texts should rank unlabelled images as they did."""
        others = self._others[torch.randint(len(self._others), (OTHERS_IN_A_BATCH,))]
        return drift(others @ self._common[0].T, self._images_out(others, 0) @ self._texts_out(*self._common, 0).T)

    def _misalignment(self) -> torch.Tensor:
        """An unlabelled image's sensor should not show. Each sensor is drawn as often as any other."""
        some = torch.multinomial(1 / self._sensors.bincount()[self._sensors], 2 * OTHERS_IN_A_BATCH, replacement=True)
        images, sensors = self._images_out(self._others[some], 0), self._sensors[some]
        means = torch.stack([images[sensors == sensor].mean(dim=0) for sensor in sensors.unique()])

        # Gradient reversal (Ganin and Lempitsky, 2015): the same values, with the gradient's sign turned.
        # By itself it overshoots in so few steps, so the sensors' means are also drawn together.
        turned = (1 + REVERSAL) * images.detach() - REVERSAL * images
        guesses = self.critic(turned * images.shape[1] ** 0.5)
        return cross_entropy(guesses, sensors) + MEANS_WEIGHT * means.var(dim=0, correction=0).sum()


def _with_stand_ins(texts: torch.Tensor, slots: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """A text that the encoder has not read gets a vector from its words, by ridge regression on those that it has."""
    is_read = texts.any(dim=1)
    if is_read.all():
        return texts, slots

    known = is_read.nonzero()[:SAMPLE, 0]
    words = texts.new_zeros(len(known), SLOTS).scatter_(1, slots[known], 1)
    words[:, 0], centre = 0, texts[known].mean(dim=0)
    gram = words @ words.T + RIDGE * torch.eye(len(known), device=texts.device)
    table = words.T @ torch.linalg.solve(gram, texts[known] - centre)

    guessed = normalize(centre + embedding_bag(slots, table, mode="sum", padding_idx=0), dim=1)
    return texts.where(is_read[:, None], guessed), slots
