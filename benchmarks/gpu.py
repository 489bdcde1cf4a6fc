"""The encoder's GPU path against stock transformers on the same GPU: its vectors, and its speed.

The model is the default one's architecture with random weights, and the images are synthetic, so it needs no hub and
no Django. Decoding and resizing are left out on both sides: the pixels start as bytes in the host's memory.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import transformers

from retrieval.device_index import DeviceIndex
from retrieval.encoders.torch_backend import TorchBackend
from retrieval.imagery.synthetic import scenes
from retrieval.vectors import normalise

SIDE, TEXT_LENGTH, VOCABULARY, ROWS = 256, 64, 256_000, 1_000_000


def random_checkpoint(folder):
    torch.manual_seed(0)
    config = transformers.SiglipConfig(text_config={"vocab_size": VOCABULARY}, vision_config={"image_size": SIDE})
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    transformers.SiglipImageProcessorPil(size={"height": SIDE, "width": SIDE}).save_pretrained(folder)
    return model


def seconds(work, repeats=7):
    work()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


@torch.inference_mode()
def stock_images(model, pixels):
    batches = torch.from_numpy(pixels).split(TorchBackend.batch_size)
    values = (batch.to(model.device).permute(0, 3, 1, 2).to(model.dtype) / 127.5 - 1 for batch in batches)
    return torch.cat([model.get_image_features(one).pooler_output for one in values]).float().cpu().numpy()


@torch.inference_mode()
def stock_text(model, ids):
    return model.get_text_features(torch.from_numpy(ids)[None].to(model.device)).pooler_output[0].float().cpu().numpy()


def check_index(device):
    vectors = normalise(np.random.default_rng(0).standard_normal((ROWS, 768), dtype=np.float32)).astype(np.float16)
    index, probe = DeviceIndex(768, device), vectors[0].astype(np.float32)
    index.catch_up(vectors)
    exact = np.argsort(-(vectors.astype(np.float32) @ probe))[:100]
    print(f"Search among {ROWS:,}: {1000 * seconds(lambda: index.nearest(probe, 100)):.1f} ms,", end=" ")
    print(f"{np.isin(exact, index.nearest(probe, 100)).sum()} of the exact top 100")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--images", type=int, default=1024)
    arguments = parser.parse_args()

    pixels = np.stack([np.asarray(image.resize((SIDE, SIDE))) for _, image in scenes(arguments.images)])
    ids = np.random.default_rng(0).integers(VOCABULARY, size=TEXT_LENGTH)
    with tempfile.TemporaryDirectory() as scratch:
        stock = random_checkpoint(scratch).to(arguments.device)
        ours = TorchBackend(Path(scratch), arguments.device)

    image_cosine = np.sum(normalise(ours.run_images(pixels)) * normalise(stock_images(stock, pixels)), axis=1).min()
    text_cosine = normalise(ours.run_text(ids)) @ normalise(stock_text(stock, ids))
    print(f"Least cosine to float32: images {image_cosine:.5f}, text {text_cosine:.5f}")
    print(f"With patches: {len(pixels) / seconds(lambda: ours.run_images_and_patches(pixels)):.0f} images a second")
    print(f"Patch vectors are finite: {np.isfinite(ours.run_patches(pixels[0])).all()}")

    print(f"Terrasift: {len(pixels) / seconds(lambda: ours.run_images(pixels)):.0f} images a second,", end=" ")
    print(f"a text in {1000 * seconds(lambda: ours.run_text(ids)):.1f} ms")
    for dtype in (torch.float32, torch.float16):
        stock.to(dtype)
        print(f"transformers, {dtype}: {len(pixels) / seconds(lambda: stock_images(stock, pixels)):.0f},", end=" ")
        print(f"{1000 * seconds(lambda: stock_text(stock, ids)):.1f} ms")
    check_index(arguments.device)


if __name__ == "__main__":
    main()
