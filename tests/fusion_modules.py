"""Trains each fusion module for a few steps and saves it as search loads it: `python -m tests.fusion_modules OUT`.

It is a process of its own so that torch stays out of the one that has FAISS.
"""

import json
import sys
from pathlib import Path

import numpy as np


def build(out):
    import torch

    from retrieval.fusion import MODULES
    from retrieval.fusion.building import build_fusion
    from retrieval.training.losses import multi_positive

    with torch.device("meta"):
        sizes = {name: sum(one.numel() for one in build_fusion(name, 768, 196).parameters()) for name in MODULES}
    matches = torch.tensor([[1.0, 1, 0], [0, 0, 1], [0, 0, 0]])
    losses = [multi_positive(torch.zeros(items, 3), matches[:items]).item() for items in (2, 3)]
    (out / "facts.json").write_text(json.dumps({"sizes": sizes, "losses": losses}))

    for name in MODULES:
        _train_and_save(name, out / name)


def _train_and_save(name, out):
    import torch

    from retrieval.training.batches import Batches
    from retrieval.training.examples import Examples
    from retrieval.training.fitting import Cached, fit, new_model
    from retrieval.training.losses import multi_positive
    from retrieval.training.running import save

    dice = np.random.default_rng(0)
    grids, phrases = dice.normal(size=(4, 4, 16)).astype(np.float32), dice.normal(size=(3, 8)).astype(np.float32) / 3
    examples = Examples(
        grids, grids[:, 0], np.array([[0, 1], [2, 3]]), np.ones(2), phrases, np.array([[0, 0, 1], [1, 0, 2]])
    )
    model, pairs = new_model(name, examples, 0), torch.tensor(grids).unflatten(0, (2, 2))

    @torch.no_grad()
    def loss():
        logits = model.eval()(pairs, torch.zeros(2, 33), torch.tensor(phrases[[[0, 1], [0, 2]]]))[1]
        return multi_positive(logits, torch.eye(2)).item()

    first = loss()
    list(
        fit(
            model,
            examples,
            Cached(examples, "cpu"),
            Batches(examples, 2),
            [(list(model.parameters()), 2e-4)],
            6,
            0,
            None,
        )
    )
    save(model, out, grids.shape[1:])
    fused = model.tower(pairs[:1, 0], pairs[:1, 1])[0].detach().numpy()
    np.savez(out / "expected.npz", grids=grids, fused=fused, losses=[first, loss()])


if __name__ == "__main__":
    build(Path(sys.argv[1]))
