"""Search for change on LEVIR-CC, untrained and with the default model: recall, and whether it knows direction.

For direction, every changed pair is ranked in one search with all the other pairs and all their reversals.
"""

import argparse
from unittest.mock import patch

import numpy as np

from benchmarks import levir
from benchmarks.fusion import recalls_alone, trained_model
from retrieval.change import seeking
from retrieval.change.reading import read_change
from retrieval.fusion import DEFAULT_MODULE


def directions(data, pairs, model=None):
    """The share that rank the right way round: for "built", for "torn down", and for their own captions.

    Last, the share of the best ten that opposite texts have in common.
    """
    sides = levir.sides_of(pairs)
    score = data.scorer(np.concatenate([sides, sides[:, ::-1]]), model)
    changed = np.flatnonzero([bool(data.texts[pair]) for pair in pairs])

    def lead(text):
        return np.subtract(*np.split(score(text), 2))

    built = [np.mean(lead(text)[changed] > 0) for text in levir.BUILT]
    torn_down = [np.mean(lead(text)[changed] < 0) for text in levir.TORN_DOWN]
    own = [lead(text)[position] > 0 for position in changed for text in data.texts[pairs[position]]]

    alone = data.scorer(sides, model)
    best = [[set(np.argsort(-alone(text))[:10]) for text in texts] for texts in (levir.BUILT, levir.TORN_DOWN)]
    shared = [len(one & other) / 10 for one, other in zip(*best, strict=True)]
    return 100 * np.array(
        [np.mean(built), min(built), np.mean(torn_down), min(torn_down), np.mean(own), np.mean(shared)]
    )


def show(name, rows):
    rows = np.array(rows)
    spread = f" ± {rows.mean(axis=1).std(ddof=1):.1f}" if len(rows) > 1 else ""
    print(f"{name:32} R@1/5/10 {rows.mean(axis=0).round(1)}, mean {rows.mean():.1f}{spread}", flush=True)


def show_directions(name, rows):
    built, least_built, torn_down, least_torn_down, own, shared = np.mean(rows, axis=0)
    print(f"{name:32} built {built:.1f}% (worst wording {least_built:.0f}%),", end=" ")
    print(f"torn down {torn_down:.1f}% ({least_torn_down:.0f}%), own captions {own:.1f}%,", end=" ")
    print(f"best ten in common {shared:.0f}%", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    levir.add_arguments(parser)
    parser.add_argument("--folds", action="store_true", help="score folds of the other splits: what to tune on")
    parser.add_argument("--module", default=DEFAULT_MODULE)
    arguments = parser.parse_args()

    data = levir.load(arguments.data, arguments.cache)
    runs = data.folds() if arguments.folds else [(data.split("train"), data.split("test"))] * 3
    scored = [pairs for _, pairs in runs][: None if arguments.folds else 1]

    def searched(pairs, model=None):
        return data.recalls(pairs, data.scorer(levir.sides_of(pairs), model))

    def by_later_image(pairs):
        return data.recalls(pairs, lambda text: data.vectors[2 * pairs + 1] @ what_is_seen(read_change(text)))

    def what_is_seen(change):
        return data.phrases[change.now or change.was or seeking.NO_CHANGE]

    show("The later image alone", list(map(by_later_image, scored)))
    show("Untrained", list(map(searched, scored)))
    show_directions("Untrained", [directions(data, pairs) for pairs in scored])

    models = [
        (pairs, trained_model(data, arguments.module, rest, seed, data.grids)[0])
        for seed, (rest, pairs) in enumerate(runs)
    ]
    show("The module alone, on every pair", [recalls_alone(data, model, pairs) for pairs, model in models])
    for shortlist in (0, 25, seeking.FUSED_SHORTLIST, seeking.SHORTLIST):
        with patch.object(seeking, "FUSED_SHORTLIST", shortlist):
            show(f"Cascade, fusing {shortlist}", [searched(*run) for run in models])
    show_directions("Trained", [directions(data, *run) for run in models])


if __name__ == "__main__":
    main()
