"""An encoder that is on a scoring worker, for a process that has no model."""

from dataclasses import asdict
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from retrieval.encoders import Checkpoint, Encoder, find_backbone, load_encoder
from retrieval.encoders.inputs import InputSpec
from retrieval.wording import _
from workbench import storage
from workbench.errors import Refusal
from workbench.jobs.scoring import scoring_task

IN_THE_HOME = "./"


class RemoteEncoder(Encoder):
    """Pictures are prepared here, and all that takes the model is asked for."""

    def __init__(self, name: str, version: str) -> None:
        self._model = name, version

    @property
    def version(self) -> str:
        return self._model[1]

    @cached_property
    def spec(self) -> InputSpec:
        return InputSpec(**use_encoder(*self._model, "spec"))

    @cached_property
    def images_per_second(self) -> float:
        return use_encoder(*self._model, "images_per_second")

    @cached_property
    def texts_per_second(self) -> float:
        return use_encoder(*self._model, "texts_per_second")

    def encode_pixels(self, pixels: list[np.ndarray]) -> np.ndarray:
        return use_encoder(*self._model, "encode_pixels", pixels)

    def encode_with_tokens(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return use_encoder(*self._model, "encode_with_tokens", pixels)

    def encode_patches(self, pixels: np.ndarray) -> np.ndarray:
        return use_encoder(*self._model, "encode_patches", pixels)

    def encode_text(self, text: str) -> np.ndarray:
        return use_encoder(*self._model, "encode_text", text)

    def cuts(self, text: str) -> bool:
        return use_encoder(*self._model, "cuts", text)


remote_encoder = lru_cache(maxsize=16)(RemoteEncoder)


@scoring_task
def use_encoder(name: str, version: str, what: str, *arguments: Any) -> Any:
    found = getattr(load_encoder(checkpoint_named(name, version)), what)
    return found(*arguments) if arguments else asdict(found) if what == "spec" else found


def located(name: str) -> str:
    """A hub name or folder. A model that was trained here is in the home."""
    return str(_pulled(settings.HOME / name)) if name.startswith(IN_THE_HOME) else name


def checkpoint_named(name: str, version: str) -> Checkpoint:
    checkpoint = find_backbone(located(name))
    if checkpoint.version != version:
        raise Refusal(_("The model %(model)s has changed since it was used in training.", model=checkpoint.name))
    return checkpoint


@lru_cache(maxsize=16)
def _pulled(folder: Path) -> Path:
    return storage.pull_folder(folder)
