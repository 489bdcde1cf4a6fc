"""Trains a model of change on a folder of examples, as `launching.py` starts it."""

from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.numpy import save_file

from retrieval.change.trained import FUSED_AT_ONCE, FUSION_FILE, MAPS_FILE, WEIGHTS_FILE
from retrieval.encoders.exporting import save_for_openvino
from retrieval.training.change_model import ChangeModel
from retrieval.training.examples import Examples, Raw, Recipe
from retrieval.training.fitting import new_model, train_new_layers
from retrieval.training.launching import News, serve_parent


def run(folder: Path, out: Path, device: str) -> Iterator[News]:
    recipe, examples = Recipe.load(folder), Examples.load(folder)
    phases = 2 if recipe.tuning_epochs else 1
    for seed in range(recipe.seeds):
        if (out / str(seed) / MAPS_FILE).exists():
            continue

        model = new_model(recipe.module, examples, seed).to(device)
        for share, loss in train_new_layers(
            model, recipe.module, examples, recipe.epochs, seed, folder / f"{seed}.kept"
        ):
            yield News((seed + share / phases) / recipe.seeds, loss)

        if recipe.tuning_epochs:
            from retrieval.training.tuning import Backbones, tune

            backbones = Backbones(recipe, examples, Raw.load(folder), device)
            for share, loss in tune(model, examples, backbones, recipe.tuning_epochs, seed, folder / "tuning.kept"):
                yield News((seed + (1 + share) / phases) / recipe.seeds, loss)
            backbones.save(out)
        save(model.cpu(), out / str(seed), examples.grids.shape[1:])


def save(model: ChangeModel, out: Path, grid_shape: tuple[int, ...]) -> None:
    """The maps come last, and whole: they mark the seed as finished."""
    out.mkdir(parents=True, exist_ok=True)
    before, after = torch.zeros(FUSED_AT_ONCE, *grid_shape), torch.zeros(FUSED_AT_ONCE, *grid_shape)
    torch.backends.mha.set_fastpath_enabled(False)  # OpenVINO does not know its fused operation.
    save_for_openvino(model.tower, out / FUSION_FILE, before=before, after=after)

    save_file({name: values.contiguous().numpy() for name, values in model.state_dict().items()}, out / WEIGHTS_FILE)
    save_file(model.text_maps(), out / "partial")
    (out / "partial").replace(out / MAPS_FILE)


if __name__ == "__main__":
    serve_parent(run)
