"""Contrastive losses."""

import torch


def multi_positive(logits: torch.Tensor, matches: torch.Tensor) -> torch.Tensor:
    """Symmetric InfoNCE over (items, texts), in which all of an item's texts are positives.

    Each item counts once: its weight is shared among its texts. One with no text is only a negative.
    """
    shares = matches / matches.sum(dim=1, keepdim=True).clamp(min=1)
    return -(shares * (logits.log_softmax(dim=1) + logits.log_softmax(dim=0))).sum() / (2 * shares.sum())
