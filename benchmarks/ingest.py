"""Images a second of the `ingest` command, against plain transformers and against the stock model in OpenVINO.

The peers are timed with their models loaded and warm. The command is timed whole, from its start to its exit.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from retrieval.encoders import DEFAULT_MODEL, find_checkpoint
from retrieval.encoders.quiet_openvino import openvino
from retrieval.encoders.towers import load_model, load_processor
from retrieval.vectors import normalise
from tests.installation import Installation

BATCH = 8


class StockTower(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, pixel_values):
        return self.model.get_image_features(pixel_values=pixel_values).pooler_output


def timed_loop(files, processor, encode):
    def batch(start):
        images = [Image.open(file).convert("RGB") for file in files[start : start + BATCH]]
        return encode(processor(images=images, return_tensors="np")["pixel_values"])

    batch(0)
    started = time.perf_counter()
    vectors = np.concatenate([batch(start) for start in range(0, len(files), BATCH)])
    return len(files) / (time.perf_counter() - started), normalise(vectors)


def timed_streams(files, processor, converted):
    streams = openvino.AsyncInferQueue(openvino.compile_model(converted, "CPU", {"PERFORMANCE_HINT": "THROUGHPUT"}))

    def run(some):
        for file in some:
            streams.start_async(processor(images=Image.open(file).convert("RGB"), return_tensors="np")["pixel_values"])
        streams.wait_all()

    run(files[:BATCH])
    started = time.perf_counter()
    run(files)
    return len(files) / (time.perf_counter() - started)


def timed_peers(files, processor, tower, converted):
    """Each one's rate, and the float32 vectors."""
    with torch.no_grad():
        plain, exact = timed_loop(files, processor, lambda pixels: tower(torch.from_numpy(pixels)).numpy())

    compiled = openvino.compile_model(converted, "CPU")
    batches, _ = timed_loop(files, processor, lambda pixels: compiled(pixels)[0])

    single = converted.clone()
    single.reshape([1, 3, 256, 256])
    streams = timed_streams(files, processor, single)
    return {"transformers, float32": plain, "OpenVINO, batches": batches, "OpenVINO, streams": streams}, exact


def timed_command(files):
    with tempfile.TemporaryDirectory() as scratch, Installation(scratch) as installation:
        for folder, some in (("warm", files[:1]), ("images", files[1:])):
            Path(scratch, folder).mkdir()
            for file in some:
                shutil.copy(file, Path(scratch, folder))
        installation.run("ingest", "warm", Path(scratch, "warm"))  # migrates, and converts the model

        started = time.perf_counter()
        installation.run("ingest", "timed", Path(scratch, "images"))
        rate = (len(files) - 1) / (time.perf_counter() - started)

        stored = max(installation.home.glob("vectors/*"), key=lambda path: path.stat().st_size)
        return rate, np.fromfile(stored, "<f2")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder of JPEGs")
    parser.add_argument("--count", type=int, default=320)
    arguments = parser.parse_args()
    spare, *files = sorted(arguments.images.glob("*.jpg"))[: arguments.count + 1]

    folder = find_checkpoint(DEFAULT_MODEL).folder
    tower, processor = StockTower(load_model(folder, torch.float32)), load_processor(folder)
    with torch.no_grad():
        exported = torch.export.export(
            tower, (torch.zeros(2, 3, 256, 256),), dynamic_shapes=[{0: torch.export.Dim.AUTO}]
        )
        converted = openvino.convert_model(exported, input=[-1, 3, 256, 256])

    # Half before and half after, since a shared machine's speed drifts by more than the gap that is measured.
    before, first = timed_peers(files[: len(files) // 2], processor, tower, converted)
    ours, stored = timed_command([spare, *files])
    after, second = timed_peers(files[len(files) // 2 :], processor, tower, converted)
    exact = np.concatenate([first, second])

    # Rows are stored in the order of reading, so each is paired with the image that it is nearest to.
    cosines = (exact @ normalise(stored.reshape(-1, exact.shape[1])).T).max(axis=1)

    print(f"The CPU offers {', '.join(openvino.Core().get_property('CPU', 'OPTIMIZATION_CAPABILITIES'))}")
    for name in before:
        rate = 2 / (1 / before[name] + 1 / after[name])
        print(f"{name:24}{rate:6.2f} images/s; ingest is {ours / rate:.2f}x")
    print(f"{'ingest':24}{ours:6.2f} images/s; cosine to float32: least {cosines.min():.5f}, mean {cosines.mean():.5f}")


if __name__ == "__main__":
    main()
