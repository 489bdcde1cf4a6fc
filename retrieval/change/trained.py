"""A trained model of change, as search uses it: in NumPy and OpenVINO, with no torch."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from retrieval.vectors import normalise

FUSION_FILE, MAPS_FILE, WEIGHTS_FILE = "fusion.xml", "maps.safetensors", "weights.safetensors"
FUSED_AT_ONCE = 8
FUSED_KEPT = 100_000  # about 130 MB

Fuse = Callable[[np.ndarray], np.ndarray]  # from the rows of pairs' two chips to their vectors


class Trained:
    def __init__(self, maps: dict[str, np.ndarray], fuse: Fuse) -> None:
        self._maps, self._fuse = maps, fuse

    def first_probe(self, phrases: np.ndarray) -> np.ndarray:
        """`phrases` are the vectors of what was there and what is there."""
        return self._maps["to_index"] @ (self._maps["first"] @ np.append(phrases, np.float32(1)))

    def second_scores(self, phrases: np.ndarray, sides: np.ndarray) -> np.ndarray:
        """Cosines. `sides` has the rows of each pair's two chips."""
        return self._fuse(sides) @ normalise(self._maps["second"] @ np.append(phrases, np.float32(1)))


def load_trained(folder: Path, grids: Callable[[np.ndarray], np.ndarray]) -> Trained:
    """`grids` gives those of some chips, by their rows."""
    return Trained(load_file(folder / MAPS_FILE), Fusing(folder / FUSION_FILE, grids))


class Fusing:
    """Runs a fusion module, and keeps its vectors. Safe to share between threads."""

    def __init__(self, file: Path, grids: Callable[[np.ndarray], np.ndarray]) -> None:
        self._file, self._grids, self._lock = file, grids, threading.Lock()
        self._fused: OrderedDict[tuple[int, int], np.ndarray] = OrderedDict()

    def __call__(self, sides: np.ndarray) -> np.ndarray:
        keys = [(before, after) for before, after in sides.tolist()]
        with self._lock:
            new = [key for key in dict.fromkeys(keys) if key not in self._fused]
            for start in range(0, len(new), FUSED_AT_ONCE):
                some = new[start : start + FUSED_AT_ONCE]
                before, after = map(self._grids, np.resize(some, (FUSED_AT_ONCE, 2)).T)
                self._fused.update(zip(some, self._request.infer({"before": before, "after": after})[0], strict=False))

            vectors = np.array([self._fused[key] for key in keys])
            while len(self._fused) > FUSED_KEPT:
                self._fused.popitem(last=False)
        return vectors

    @cached_property
    def _request(self) -> Any:
        from retrieval.encoders.quiet_openvino import openvino

        settings = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
        return openvino.Core().compile_model(self._file, "CPU", settings).create_infer_request()
