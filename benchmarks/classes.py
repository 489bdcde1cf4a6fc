"""Class sets on EuroSAT: the decisions that one pass needs against the same queries one by one.

Decisions are simulated from the data set's own classes. A class is given no more turns once it has reached its aim,
just as a query's count ends there.
"""

import argparse
import math
from collections import deque
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.wasted_views import PAGE, cases, encode, ours, wasted_in_project
from labeling.features import pool_features
from labeling.learner import Learner, Pool
from labeling.sampling import choose, choose_hard
from labeling.stopping import dry_run
from labeling.teaching import can_label, margins
from retrieval.scoring import standing

SMALLEST_SHARE = 4  # as in workbench/classes/lending.py
# By their places in queries.json.
SETS = {"crops, pasture, orchards": [0, 5, 6], "industry, river, highway": [7, 8, 9], "all but highway": range(9)}


class Finding:
    """One class on its way to 95% of its matches."""

    def __init__(self, pool, matches):
        self.learner, self.matches, self.told = Learner(pool), matches, []

    def learn(self, positions):
        self.learner.learn({position: float(self.matches[position]) for position in positions})
        self.told += positions

    def choose(self, available, count):
        return choose(self.learner, available, count, dry_run=dry_run(self.matches[self.told[::-1]]))

    def is_done(self):
        return self.matches[self.told].sum() >= math.ceil(0.95 * self.matches.sum())


class Teaching(Finding):
    """One class on its way to an F1 of 0.95, with the model labelling the rest."""

    def choose(self, available, count):
        return choose_hard(self.learner, available, count)

    def is_done(self):
        labels = (margins(self.learner) > 0) & can_label(self.matches[self.told])
        labels[self.told] = self.matches[self.told]
        return f1_score(self.matches, labels) >= 0.95


def decisions(classes):
    available, turns = np.ones(len(classes[0].matches), dtype=bool), deque(classes)
    while turns and available.any():
        page, sharers = [], min(len(turns), PAGE // SMALLEST_SHARE)
        for _ in range(sharers):
            page += [pick.position for pick in turns[0].choose(available, PAGE // sharers)]
            available[page] = False
            turns.rotate(-1)

        for one in turns:
            one.learn(page)
        turns = deque(one for one in turns if not one.is_done())
    return int((~available).sum())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds eurosat/ and rsicd/")
    [(vectors, sought)] = next(runs for name, runs in cases(parser.parse_args().data) if name == "eurosat")
    features, nothing = pool_features(vectors, vectors[::3]), np.empty((0, 2), dtype=np.int64)
    queries = [(Pool(features, standing(vectors, encode(one.text), vectors), nothing), one.matches) for one in sought]

    print(f"{'':26}{'matches':>8}{'find: one by one':>18}{'one pass':>10}{'teach: one by one':>19}{'one pass':>10}")
    for name, places in SETS.items():
        chosen = [queries[place] for place in places]
        # One by one, each query knows the earlier ones' matches, as it does in a project.
        wasted = wasted_in_project(ours, vectors, features, [sought[place] for place in places])
        found = wasted + sum(math.ceil(0.95 * matches.sum()) for _, matches in chosen)
        taught = sum(decisions([Teaching(*query)]) for query in chosen)

        together = [decisions([aim(*query) for query in chosen]) for aim in (Finding, Teaching)]
        total = sum(matches.sum() for _, matches in chosen)
        print(f"{name:26}{total:8}{found:18}{together[0]:10}{taught:19}{together[1]:10}", flush=True)


if __name__ == "__main__":
    main()
