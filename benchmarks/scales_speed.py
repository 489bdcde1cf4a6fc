"""Time and memory that sub-windows add to a search, on synthetic vectors."""

import argparse
import statistics
import timeit

import numpy as np
import psutil

from retrieval.scales import WINDOWS, ScaleIndex, Scales
from retrieval.vectors import STORED, normalise

DIMENSIONS, ASKED, SHORTLIST, AT_ONCE = 768, 8192, 1000, 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chips", type=int, default=10_000)
    chips, dice = parser.parse_args().chips, np.random.default_rng(0)

    def vectors(*shape):
        return normalise(dice.standard_normal((*shape, DIMENSIONS), np.float32)).astype(STORED)

    wholes, probe, index = vectors(chips), vectors().astype(np.float32), ScaleIndex(WINDOWS, DIMENSIONS)
    before = psutil.Process().memory_info().rss
    for start in range(0, chips, AT_ONCE):
        rows = np.arange(start, min(chips, start + AT_ONCE))
        index.add(start, vectors(len(rows), len(WINDOWS.boxes)).reshape(len(rows), -1), rows)
    print(f"Memory: {(psutil.Process().memory_info().rss - before) / 1e6:.0f} MB")

    scales, asked = Scales(wholes, [index]), dice.permutation(chips)[:ASKED]
    calls = {
        f"The nearest {SHORTLIST}": lambda: scales.nearest(probe, SHORTLIST),
        f"The best scale of {SHORTLIST}": lambda: scales.best(
            asked[:SHORTLIST], probe, np.zeros(len(asked[:SHORTLIST]))
        ),
        f"The best scale of {len(asked)}": lambda: scales.best(asked, probe, np.zeros(len(asked))),
    }
    for title, call in calls.items():
        print(f"{title}: {1000 * statistics.median(timeit.repeat(call, number=1, repeat=9)):.0f} ms")


if __name__ == "__main__":
    main()
