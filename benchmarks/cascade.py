"""One search by the cascade, against TBF on every pair. The grids are synthetic and full, and the weights random."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from retrieval.change.grids import change_between
from retrieval.change.index import PairIndex
from retrieval.change.reading import read_change
from retrieval.change.seeking import SHORTLIST, Model, Seeker, with_words
from retrieval.change.trained import load_trained
from retrieval.scoring import standing
from retrieval.training.examples import Examples
from retrieval.training.fitting import new_model
from retrieval.training.running import save
from retrieval.vectors import normalise

PAIRS, CELLS, DIMENSIONS, STORED_CELLS = 1929, 256, 768, 16
TEXT = "houses built where trees stood"


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    dice = np.random.default_rng(0)

    def units(*shape):
        return normalise(dice.standard_normal((*shape, DIMENSIONS), np.float32)).astype(np.float16)

    full, stored = np.array([units(CELLS) for _ in range(2 * PAIRS)]), units(2 * PAIRS, STORED_CELLS)
    sides, index, words = np.arange(2 * PAIRS).reshape(-1, 2), PairIndex(DIMENSIONS), {}
    index.put(0, stored[:, 0], sides, change_between(*stored[sides.T].astype(np.float32)))

    def encode(text):
        return words.setdefault(text, units().astype(np.float32))

    def model(folder):
        trained = load_trained(folder, lambda rows: full[rows].astype(np.float32))
        trained.second_scores(Model(trained, encode, 0).read(read_change(TEXT)), np.array([[1, 0]]))  # compiles it
        return Model(trained, encode, len(full))

    def by_cascade(model):
        seeker = Seeker(encode, index.sample(), lambda rows: stored[rows].astype(np.float32), model)
        probe = seeker.probe(TEXT)
        rows = index.nearest(probe, SHORTLIST)
        vectors = index.vectors(rows)
        seeker.reranked(TEXT, standing(vectors, probe, index.sample()), vectors, index.sides(rows))

    with tempfile.TemporaryDirectory() as scratch:
        phrases, folder = with_words(encode(TEXT), TEXT)[None], Path(scratch)
        save(
            new_model("tbf", Examples(full[:8], stored[:, 0], sides, np.zeros(PAIRS), phrases, None), 0),
            folder,
            full.shape[1:],
        )

        everything = model(folder)
        every_pair = seconds(lambda: everything.trained.second_scores(everything.read(read_change(TEXT)), sides))
        cold = statistics.median(seconds(lambda one=one: by_cascade(one)) for one in map(model, [folder] * 3))
        cached = statistics.median(seconds(lambda: by_cascade(everything)) for _ in range(9))

    print(f"TBF on every pair: {every_pair:.1f} s")
    print(f"Cascade, cold: {cold:.2f} s, {every_pair / cold:.0f}x")
    print(f"With the fused vectors kept: {cached:.3f} s, {every_pair / cached:.0f}x")


if __name__ == "__main__":
    main()
