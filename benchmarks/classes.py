"""Class sets on EuroSAT: the decisions that one pass needs against the same queries one by one.

Decisions are simulated from the data set's own classes. One by one, each query stops at its aim. One pass goes on, in
all its classes, until the last has reached it. --validation tries other patiences, on RSICD's validation classes.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.wasted_views import PAGE, cases, encode, ours, wasted_in_project
from labeling import turns
from labeling.features import pool_features
from labeling.learner import Learner, Pool
from labeling.sampling import choose, choose_hard
from labeling.stopping import dry_run
from labeling.teaching import can_label, margins
from retrieval.scoring import standing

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
        return choose(self.learner, available, count, dry_run=self.dry_run())

    def dry_run(self):
        return dry_run(self.matches[self.told[::-1]])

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
    available, due = np.ones(len(classes[0].matches), dtype=bool), dict.fromkeys(range(len(classes)), 0.0)
    while available.any() and not all(one.is_done() for one in classes):
        shares, due = turns.share_out(PAGE, due, {number: one.dry_run() for number, one in enumerate(classes)})
        page = []
        for number, count in shares.items():
            page += [pick.position for pick in classes[number].choose(available, count)]
            available[page] = False

        for one in classes:
            one.learn(page)
    return int((~available).sum())


def queries_of(vectors, sought):
    features, nothing = pool_features(vectors, vectors[:: len(vectors) // 2048 + 1]), np.empty((0, 2), dtype=np.int64)
    return [(Pool(features, standing(vectors, encode(one.text), vectors), nothing), one.matches) for one in sought]


def validate(runs):
    sets = []
    for vectors, sought in runs[1:4]:  # thinned, so that the classes differ in size
        queries = queries_of(vectors, sought)
        sets += [queries[:3], queries[3:6], queries[6:9], queries[9:]]

    for turns.PATIENCE in (12, 24, 48, math.inf):
        counts = [decisions([Finding(*query) for query in chosen]) for chosen in sets]
        print(f"Patience {turns.PATIENCE}: {sum(counts)} decisions", flush=True)


def compare(vectors, sought):
    queries = queries_of(vectors, sought)
    print(f"{'':26}{'matches':>8}{'find: one by one':>18}{'one pass':>10}{'teach: one by one':>19}{'one pass':>10}")
    for name, places in SETS.items():
        chosen = [queries[place] for place in places]
        # One by one, each query knows the earlier ones' matches, as it does in a project.
        wasted = wasted_in_project(ours, vectors, chosen[0][0].features, [sought[place] for place in places])
        found = wasted + sum(math.ceil(0.95 * matches.sum()) for _, matches in chosen)
        taught = sum(decisions([Teaching(*query)]) for query in chosen)

        together = [decisions([aim(*query) for query in chosen]) for aim in (Finding, Teaching)]
        total = sum(matches.sum() for _, matches in chosen)
        print(f"{name:26}{total:8}{found:18}{together[0]:10}{taught:19}{together[1]:10}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds eurosat/ and rsicd/")
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()

    runs = dict(cases(arguments.data))
    if arguments.validation:
        validate(runs["validation"])
    else:
        compare(*runs["eurosat"][0])


if __name__ == "__main__":
    main()
