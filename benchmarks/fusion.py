"""The nine fusion modules, each by itself on every pair: size, speed, and recall over folds and on the test split.

The folds are scenes of the training and validation splits, and are what to choose by.
"""

import argparse
import time

import numpy as np
import torch

from benchmarks import levir
from retrieval.change.grids import pooled
from retrieval.change.reading import read_change
from retrieval.change.seeking import Model
from retrieval.change.trained import Trained
from retrieval.fusion import MODULES
from retrieval.fusion.building import build_fusion
from retrieval.training.examples import Recipe
from retrieval.training.fitting import new_model, train_new_layers

PUBLISHED_CELLS = 196


def trained_model(data, module, pairs, seed, grids, device="cpu"):
    """With every pair fused, both ways round. Also returns how many pairs it fused a second."""
    examples = data.examples(pairs, grids)
    model = new_model(module, examples, seed).to(device)
    for _ in train_new_layers(model, module, examples, Recipe.epochs, seed):
        pass

    after = torch.tensor(grids, device=device)
    before = after.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)
    with torch.no_grad():
        started = time.perf_counter()
        fused = torch.cat(list(map(model.tower, before.split(64), after.split(64)))).cpu().numpy()
    rate = len(fused) / (time.perf_counter() - started)
    return Model(
        Trained(model.text_maps(), lambda sides: fused[sides[:, 1]]), data.phrases.__getitem__, len(grids)
    ), rate


def recalls_alone(data, model, pairs):
    sides = levir.sides_of(pairs)
    return data.recalls(pairs, lambda text: model.trained.second_scores(model.read(read_change(text)), sides))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    levir.add_arguments(parser)
    parser.add_argument("--grid", type=int, default=levir.SIDE, choices=[1, 2, 4])
    parser.add_argument("--only", nargs="*", default=MODULES, choices=MODULES)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()

    data = levir.load(arguments.data, arguments.cache)
    grids = pooled(data.grids, np.ones((len(data.grids), levir.SIDE, levir.SIDE, 3)), arguments.grid)
    for module in arguments.only:
        size = sum(values.numel() for values in build_fusion(module, 768, PUBLISHED_CELLS).parameters())
        folds = [
            recalls_alone(data, trained_model(data, module, rest, 0, grids, arguments.device)[0], fold).mean()
            for rest, fold in data.folds()
        ]

        started = time.perf_counter()
        runs = [trained_model(data, module, data.split("train"), seed, grids, arguments.device) for seed in range(3)]
        seconds, rate = (time.perf_counter() - started) / len(runs), np.median([rate for _, rate in runs])
        tests = np.array([recalls_alone(data, model, data.split("test")) for model, _ in runs])
        print(
            f"{module:19} {size / 1e6:5.2f}M  trains in {seconds:3.0f} s, fuses {rate:6.0f} a second  "
            f"folds {np.mean(folds):.1f}  test {tests.mean(axis=0).round(1)} "
            f"{tests.mean():.1f} ± {tests.mean(axis=1).std(ddof=1):.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
