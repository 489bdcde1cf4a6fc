"""Runs the converted towers in OpenVINO: the path for a CPU. It uses bfloat16 where the CPU has it."""

import threading
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from retrieval.encoders.quiet_openvino import openvino

IMAGES_PER_STREAM = 8
VECTOR, PATCHES = 0, 1  # a tower's outputs


class OpenVinoBackend:
    """Each tower is loaded when first used: a web server seldom sees an image, and an ingest never a text."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._image_lock = threading.RLock()
        self._patches_lock = threading.Lock()
        self._text_lock = threading.Lock()

    @property
    def batch_size(self) -> int:
        with self._image_lock:
            return IMAGES_PER_STREAM * max(2, len(self._image_streams))

    def run_images(self, pixels: np.ndarray, other: np.ndarray | None = None) -> np.ndarray:
        with self._image_lock:
            return _run_each(self._image_streams, pixels, other)[VECTOR]

    def run_images_and_patches(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with self._image_lock:
            vectors, patches = _run_each(self._both_streams, pixels, None)
        return vectors, patches

    def run_patches(self, pixels: np.ndarray) -> np.ndarray:
        with self._patches_lock:
            return self._patches_request.infer([pixels[None]])[0][0]

    def run_text(self, ids: np.ndarray, other: np.ndarray | None = None) -> np.ndarray:
        rows = np.load(self._folder / "tokens.npy", mmap_mode="r")[ids]
        with self._text_lock:
            return self._text_request.infer(_inputs(self._text_request, ids=ids, rows=rows, other=other))[0][0]

    @cached_property
    def _image_streams(self) -> Any:
        return openvino.AsyncInferQueue(self._compile("image.xml", [VECTOR], "THROUGHPUT"))

    @cached_property
    def _both_streams(self) -> Any:
        return openvino.AsyncInferQueue(self._compile("image.xml", [VECTOR, PATCHES], "THROUGHPUT"))

    @cached_property
    def _patches_request(self) -> Any:
        return self._compile("image.xml", [PATCHES], "LATENCY").create_infer_request()

    @cached_property
    def _text_request(self) -> Any:
        return self._compile("text.xml", [VECTOR], "LATENCY").create_infer_request()

    def _compile(self, name: str, outputs: list[int], hint: str) -> Any:
        """Only what leads to those outputs is run."""
        core = openvino.Core()
        tower = core.read_model(self._folder / name)
        wanted = openvino.Model([tower.get_results()[output] for output in outputs], tower.get_parameters())

        # Threads pinned to cores could not step aside for the web server.
        settings = {"PERFORMANCE_HINT": hint, "ENABLE_CPU_PINNING": False}
        return core.compile_model(wanted, "CPU", settings)


def _inputs(request: Any, **given: np.ndarray | None) -> list[np.ndarray]:
    """Those that the graph takes, in its order. None stands for zeros."""
    found = ((port, next(given[name] for name in given if name in port.names)) for port in request.model_inputs)
    return [np.zeros(port.shape, np.float32) if values is None else values[None] for port, values in found]


def _run_each(streams: Any, pixels: np.ndarray, other: np.ndarray | None) -> list[np.ndarray]:
    """Each of the model's outputs, for all the images."""
    results: dict[int, list[np.ndarray]] = {}

    def keep(request: Any, position: int) -> None:
        results[position] = [tensor.data[0].copy() for tensor in request.output_tensors]

    streams.set_callback(keep)
    for position, image in enumerate(pixels):
        streams.start_async(_inputs(streams[0], pixels=image, other=other), position)
    streams.wait_all()
    return [np.stack(output) for output in zip(*(results[position] for position in range(len(pixels))), strict=True)]
