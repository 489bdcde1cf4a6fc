"""Search with sub-windows and without, in synthetic mosaics and whole scenes, and the aim of the heat map."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.mosaics import Rsicd, default_encoder, encode_images
from benchmarks.wasted_views import encode
from retrieval.heat import heat_of
from retrieval.scales import WHOLE, WINDOWS, Box, ScaleIndex, Scales
from retrieval.scoring import standing

TOP = 10


def searches(samples, texts, cache):
    """For each query: which samples match, their standings without scales and with, and the boxes that won."""
    vectors = np.stack(
        [encode_images([box.crop(one.image) for box in (WHOLE, *WINDOWS.boxes)], cache) for one in samples]
    )
    wholes, rows = vectors[:, 0], np.arange(len(samples))
    index = ScaleIndex(WINDOWS, wholes.shape[1])
    index.add(0, vectors[:, 1:].reshape(len(rows), -1), rows)

    labels = np.array([one.label for one in samples])
    for label in np.unique(labels):
        probe = encode(texts[label])
        whole = standing(wholes, probe, wholes)
        yield labels == label, whole, *Scales(wholes, [index]).best(rows, probe, whole)


def recall(matches, scores):
    return matches[np.argsort(-scores)[:TOP]].sum() / matches.sum()


def report(title, results):
    print(f"{title:34}without     with")
    for name, measure in ((f"recall at {TOP}", recall), ("mean average precision", average_precision_score)):
        pairs = np.array([(measure(matches, whole), measure(matches, best)) for matches, whole, best, _ in results])
        without, with_scales = pairs.mean(axis=0)
        print(f"  {name:32}{without:7.3f}{with_scales:9.3f}  {with_scales / without:.2f}x")

    outlined = np.concatenate([boxes[matches, 2] < 1 for matches, _, _, boxes in results])
    print(f"  a window wins in {outlined.mean():.0%} of the matches")


def aim(sample, text, won, archive):
    """Whether the peak of the heat lies in the pasted chip, and the share of the winning view's patches that do."""
    encoder = default_encoder()
    heat = heat_of(encoder.encode_patches(encoder.pixels(won.crop(sample.image))), encode(text), archive)
    centres = (np.arange(len(heat)) + 0.5) / len(heat)
    left, top, width, height = sample.box
    across, down = won.left + centres * won.width - left, won.top + centres * won.height - top
    inside = np.outer((down >= 0) & (down <= height), (across >= 0) & (across <= width))
    return inside.flat[heat.argmax()], inside.mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds rsicd/")
    parser.add_argument("cache", type=Path, help="a folder that keeps the vectors between runs")
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    arguments = parser.parse_args()

    rsicd = Rsicd(arguments.data, arguments.split)
    mosaics, scenes = list(rsicd.mosaics()), list(rsicd.scenes())
    found = list(searches(mosaics, rsicd.texts, arguments.cache))
    report(f"{len(mosaics)} mosaics", found)
    report(f"{len(scenes)} whole scenes", list(searches(scenes, rsicd.texts, arguments.cache)))

    won = {row: Box(*boxes[row]) for matches, _, _, boxes in found for row in np.flatnonzero(matches)}
    archive = encode_images([one.image for one in mosaics], arguments.cache)
    aims = [aim(one, rsicd.texts[one.label], won[row], archive) for row, one in enumerate(mosaics)]
    hit, chance = np.mean(aims, axis=0)
    print(f"The heat's peak lies in the pasted chip in {hit:.0%} of the mosaics. By chance in that view: {chance:.0%}")


if __name__ == "__main__":
    main()
