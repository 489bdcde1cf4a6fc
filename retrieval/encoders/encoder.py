"""The encoder as the rest of the product sees it, on the backend that suits the machine."""

import os
import shutil
import subprocess
import sys
import threading
import time
from functools import cache, cached_property, lru_cache
from math import isqrt
from pathlib import Path
from typing import Protocol

import numpy as np
from filelock import FileLock
from PIL import Image

from retrieval.encoders.checkpoints import EXPERTS, Checkpoint, base_of, cache_folder
from retrieval.encoders.inputs import Edges, InputSpec, TextReader
from retrieval.encoders.prompts import EMPTY_PROMPT_SHARE, prompts_for
from retrieval.errors import InputError
from retrieval.vectors import normalise
from retrieval.wording import _

CONVERSION_FORMAT = 4  # raise it when conversion.py writes something else
EXPERTS_LOADED = 3  # Each training makes another model.
TIMED_TEXTS = ("a road", "a lake", "a roof", "a hill")

_loading = threading.Lock()


class Backend(Protocol):
    """`other` is for routed experts: the vector of the other side."""

    @property
    def batch_size(self) -> int: ...

    def run_images(self, pixels: np.ndarray, other: np.ndarray | None = None) -> np.ndarray: ...

    def run_images_and_patches(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...

    def run_patches(self, pixels: np.ndarray) -> np.ndarray: ...

    def run_text(self, ids: np.ndarray, other: np.ndarray | None = None) -> np.ndarray: ...


class Encoder:
    """Safe to share between threads."""

    def __init__(self, folder: Path, backend: Backend) -> None:
        self._folder = folder
        self._backend = backend
        self._encode_empty_prompt = cache(self.encode_prompt)

    @property
    def version(self) -> str:
        """Differs whenever its vectors may."""
        return self._folder.name

    @cached_property
    def spec(self) -> InputSpec:
        return InputSpec.load(self._folder)

    @property
    def batch_size(self) -> int:
        """How many images at a time keep the hardware busy."""
        return self._backend.batch_size

    @property
    def decode_side(self) -> int:
        """Decoding to less than this would change the vector."""
        return 2 * self.spec.side

    @cached_property
    def images_per_second(self) -> float:
        """On this machine, as busy as it is now. It takes one batch to find out."""
        batch = [self.pixels(Image.new("RGB", (1, 1)))] * self.batch_size
        self.encode_pixels(batch[:1])  # the first run allocates
        started = time.perf_counter()
        self.encode_pixels(batch)
        return len(batch) / (time.perf_counter() - started)

    @cached_property
    def texts_per_second(self) -> float:
        self.encode_text("a field")
        started = time.perf_counter()
        for text in TIMED_TEXTS:
            self.encode_text(text)
        return len(TIMED_TEXTS) / (time.perf_counter() - started)

    def pixels(self, image: Image.Image) -> np.ndarray:
        return self.spec.pixels(image)

    def encode_pixels(self, pixels: list[np.ndarray]) -> np.ndarray:
        return normalise(self._backend.run_images(np.stack(pixels)))

    def encode_with_tokens(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """In one pass, each image's vector and those of its patches."""
        vectors, patches = self._backend.run_images_and_patches(pixels)
        return normalise(vectors), patches

    def seen_part(self, size: tuple[int, int]) -> Edges:
        return self.spec.seen_part(size)

    def encode_patches(self, pixels: np.ndarray) -> np.ndarray:
        """A vector for each patch of one image, of shape (down, across, dimensions)."""
        vectors = normalise(self._backend.run_patches(pixels))
        return vectors.reshape(isqrt(len(vectors)), -1, vectors.shape[-1])

    def encode_text(self, text: str) -> np.ndarray:
        """The vector to search by, for a text as a user types it."""
        return self._text_beside(text, None)

    def encode_together(
        self, pixels: list[np.ndarray], text: str, image_vectors: np.ndarray, text_vector: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For routed experts: each image as read with the text, and the text as read with each image.

        The vectors are those that the base model gives.
        """
        images = normalise(self._backend.run_images(np.stack(pixels), text_vector))
        return images, np.stack([self._text_beside(text, image) for image in image_vectors])

    def _text_beside(self, text: str, image: np.ndarray | None) -> np.ndarray:
        parts = [
            weight * (self.encode_prompt(prompt, image) if weight > 0 else self._encode_empty_prompt(prompt))
            for prompt, weight in self.terms_of(text)
        ]
        return normalise(np.sum(parts, axis=0))

    def terms_of(self, text: str) -> list[tuple[str, float]]:
        """The prompts that add up to a text's vector, with their weights. A model that knows no images needs none."""
        if not self.spec.side:
            return [(text, 1)]
        return [term for full, empty in prompts_for(text) for term in ((full, 1), (empty, -EMPTY_PROMPT_SHARE))]

    def token_ids(self, prompt: str) -> np.ndarray:
        return self._reader.read(prompt).ids

    def encode_prompt(self, prompt: str, other: np.ndarray | None = None) -> np.ndarray:
        """The model's own vector for exactly these words."""
        return normalise(self._backend.run_text(self.token_ids(prompt), other))

    def cuts(self, text: str) -> bool:
        """Whether the end of `text` lies beyond what the model reads."""
        return any(self._reader.read(prompt.full).was_cut for prompt in prompts_for(text))

    @cached_property
    def _reader(self) -> TextReader:
        return TextReader(self._folder, self.spec)


def load_encoder(checkpoint: Checkpoint) -> Encoder:
    """One for each checkpoint and process."""
    with _loading:
        return (_load_experts if checkpoint.family == EXPERTS else _load)(checkpoint, pick_device())


@cache
def pick_device() -> str:
    """TERRASIFT_DEVICE, or else a GPU if there is one. torch is not imported on a machine with no GPU driver."""
    if chosen := os.environ.get("TERRASIFT_DEVICE"):
        return chosen
    if not (shutil.which("nvidia-smi") or shutil.which("rocm-smi")):
        return "cpu"

    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def converted(checkpoint: Checkpoint, device: str) -> Path:
    """The folder that conversion.py wrote for this checkpoint, made on first use."""
    kind = "openvino" if device == "cpu" else "torch"
    folder = cache_folder("converted") / f"{checkpoint.version}-{kind}-{CONVERSION_FORMAT}"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            print(f"Preparing {checkpoint.name} for this machine. This happens once.", file=sys.stderr, flush=True)
            _convert(checkpoint, folder, device)
    return folder


def _new_encoder(checkpoint: Checkpoint, device: str) -> Encoder:
    folder = converted(checkpoint, device)
    if device == "cpu":
        from retrieval.encoders.openvino_backend import OpenVinoBackend

        return Encoder(folder, OpenVinoBackend(folder))

    from retrieval.encoders.torch_backend import TorchBackend

    return Encoder(folder, TorchBackend(checkpoint.folder, device))


_load, _load_experts = cache(_new_encoder), lru_cache(maxsize=EXPERTS_LOADED)(_new_encoder)


def forget(version: str) -> None:
    """Removes this machine's conversions of a model that is gone."""
    for folder in cache_folder("converted").glob(f"{version}-*"):
        shutil.rmtree(folder, ignore_errors=True)


def _convert(checkpoint: Checkpoint, folder: Path, device: str) -> None:
    # Named for this process: the converter of one that was killed may still be writing.
    for abandoned in folder.parent.glob(f"{folder.name}.*.partial"):
        shutil.rmtree(abandoned, ignore_errors=True)
    partial = folder.with_suffix(f".{os.getpid()}.partial")
    partial.mkdir()

    command = [sys.executable, "-m", "retrieval.encoders.conversion", str(checkpoint.folder), str(partial), device]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, errors="replace")
    if done.returncode:
        shutil.rmtree(partial)
        cause = done.stderr.strip().rpartition("\n")[2] or _("exit code %(code)s", code=done.returncode)
        raise InputError(_("Cannot prepare the model %(model)s: %(cause)s", model=checkpoint.name, cause=cause))

    if (base := base_of(checkpoint)) != checkpoint:
        for file in converted(base, device).iterdir():
            if not (partial / file.name).exists():
                (partial / file.name).hardlink_to(file)
    partial.rename(folder)
