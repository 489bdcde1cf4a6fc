"""Losses over a batch's cosines, which have a row for each image and a column for each text.

Those that rank give one value for each match, in the order of `matches.nonzero()`.
"""

from math import exp

import torch
from torch.nn.functional import normalize

SHARPNESS = 20  # one over the temperature
MARGIN = 0.2
FALLING_FROM, FALLING_BEND = 0.6, 5
INNER_SHARPNESS = 5


def info_nce(cosines: torch.Tensor, matches: torch.Tensor) -> torch.Tensor:
    logits = SHARPNESS * cosines
    return -(logits.log_softmax(dim=0) + logits.log_softmax(dim=1))[matches] / 2


def margins(likeness: torch.Tensor, schedule: str) -> torch.Tensor:
    """`likeness` runs from 0 to 1. Below 0 it says that the negative has no text.

    rising: b + (1 - b) s, which forces near texts apart.
    falling: g (e^k - e^(k s)) / (e^k - 1), which spares negatives that may be matches (Yuan et al. 2021, AMFMN).
    """
    by_schedule = {
        "fixed": torch.full_like(likeness, MARGIN),
        "rising": MARGIN + (1 - MARGIN) * likeness,
        "falling": FALLING_FROM * (exp(FALLING_BEND) - (FALLING_BEND * likeness).exp()) / (exp(FALLING_BEND) - 1),
    }
    return by_schedule[schedule].where(likeness >= 0, MARGIN)


def triplets(
    cosines: torch.Tensor, matches: torch.Tensor, rejected: torch.Tensor, texts: torch.Tensor, schedule: str
) -> torch.Tensor:
    """Each match against its text's hardest wrong image, and its image's hardest wrong text.

    A rejected one comes first, for as long as it is within the fixed margin. `texts` are the encoder's vectors.
    """
    image, text = matches.nonzero().T
    own, likeness = cosines[image, text], _rescaled(texts @ texts.T)

    wrong_image, is_there = _hardest(cosines.T[text], own, matches.T[text], rejected.T[text])
    of_image = likeness[text].where(matches[wrong_image], -1).amax(dim=1)
    loss = (margins(of_image, schedule) + cosines[wrong_image, text] - own).relu() * is_there

    wrong_text, is_there = _hardest(cosines[image], own, matches[image], rejected[image])
    return loss + (margins(likeness[text, wrong_text], schedule) + cosines[image, wrong_text] - own).relu() * is_there


def symmetric_distillation(images: torch.Tensor, texts: torch.Tensor) -> torch.Tensor:
    """Two-way KL between how alike the images are, and how alike their texts. Row i of both is one match."""
    others = ~torch.eye(len(images), dtype=torch.bool, device=images.device)
    units = (normalize(side - side.mean(dim=0), dim=1) for side in (images, texts))
    first, second = ((INNER_SHARPNESS * one @ one.T)[others].view(len(one), -1).log_softmax(dim=1) for one in units)
    return ((first.exp() - second.exp()) * (first - second)).sum(dim=1).mean() / 2


def drift(before: torch.Tensor, after: torch.Tensor) -> torch.Tensor:
    """KL between two rankings of the images for each text, on standard scores."""
    was, now = (((one - one.mean(dim=0)) / (one.std(dim=0) + 1e-6)).log_softmax(dim=0) for one in (before, after))
    return (was.exp() * (was - now)).sum(dim=0).mean()


def _hardest(
    cosines: torch.Tensor, own: torch.Tensor, matches: torch.Tensor, rejected: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    is_first = rejected & (cosines > own[:, None] - MARGIN)
    return (cosines.detach() + 2 * is_first).masked_fill(matches, -2).argmax(dim=1), ~matches.all(dim=1)


def _rescaled(cosines: torch.Tensor) -> torch.Tensor:
    """Raw cosines between texts are all high."""
    return (cosines - cosines.min()) / (cosines.max() - cosines.min()).clamp(min=1e-6)
