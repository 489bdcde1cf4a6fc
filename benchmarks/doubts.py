"""How many planted wrong labels become disputes, how many right ones do, and what the order of disputes is worth.

One simulated annotator works through each query's queue, which starts from three of its matches, and gets a share of
the votes wrong at random. The validation sets are the ones to tune on.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.wasted_views import cases
from labeling.consensus import Cause
from labeling.doubts import Examination, Standing, centred, doubts, find_twins
from labeling.features import pool_features
from labeling.learner import Learner, Pool
from labeling.lessons import for_the_learner
from labeling.sampling import choose
from retrieval.scoring import standing

PAGE, MOST_VOTES, SAMPLE_SIZE = 24, 900, 1024
ERRORS = (0, 0.03, 0.1)
EARLY_VOTES, RULINGS = 120, 5


def work_through(vectors, features, matches, said, dice):
    """The positions voted on, in order, and the pool."""
    probe = vectors[dice.choice(np.flatnonzero(matches), 3)].mean(axis=0) - vectors.mean(axis=0)
    pool = Pool(features, standing(vectors, probe, vectors), np.empty((0, 2), dtype=np.int64))
    learner, available, seen = Learner(pool), np.ones(len(vectors), dtype=bool), []

    while len(seen) < min(MOST_VOTES, 1.5 * matches.sum() + 60):
        page = [pick.position for pick in choose(learner, available, PAGE, dry_run=0)]
        available[page] = False
        learner.learn({position: float(said[position]) for position in page})
        seen += page
    return np.array(seen), pool


def count_doubts(vectors, sample, said, is_wrong):
    labels = said.astype(np.float32)
    examined = Examination(vectors, labels, np.zeros(len(labels), dtype=bool), sample)
    twins = find_twins(centred(vectors, sample), labels, examined.gaps)
    causes = doubts({at: Standing(bool(match)) for at, match in enumerate(said)}, twins, examined.suspicions())
    return Counter((cause, bool(is_wrong[at])) for at, cause in causes.items())


def after_rulings(vectors, sample, pool, seen, matches, said, dice):
    """The learner's average precision on the unseen items, after no rulings and after a few, in two orders.

    A second annotator, as good as the first, has voted on the same items, and the splits are the disputes.
    """
    second = matches[seen] ^ (dice.random(len(seen)) < ERRORS[-1])
    labels = np.where(said[seen] == second, second, np.nan).astype(np.float32)
    split = np.flatnonzero(np.isnan(labels))

    examined = Examination(vectors[seen], labels, np.zeros(len(seen), dtype=bool), sample)
    known = {"labels": labels[split], "beliefs": examined.beliefs[split], "reach": examined.reach(split)}
    by_worth = split[np.argsort(-for_the_learner(leads=np.zeros(len(split)), **known))]

    scores, unseen = [], np.setdiff1d(np.arange(len(matches)), seen)
    for ruled in (split[:0], split[:RULINGS], by_worth[:RULINGS]):
        learner = Learner(pool)
        learner.learn(dict(zip(seen.tolist(), np.nan_to_num(labels, nan=0.5), strict=True)))
        learner.learn({int(position): float(matches[position]) for position in seen[ruled]})
        scores.append(average_precision_score(matches[unseen], learner.beliefs()[unseen]))
    return scores


def measure(vectors, features, queries, error):
    sample = vectors[:: len(vectors) // SAMPLE_SIZE + 1]
    raised, labels, planted, scores = Counter(), 0, 0, []
    for number, sought in enumerate(queries):
        dice = np.random.default_rng(number)
        is_wrong = dice.random(len(vectors)) < error
        said = sought.matches ^ is_wrong
        seen, pool = work_through(vectors, features, sought.matches, said, dice)

        raised += count_doubts(vectors[seen], sample, said[seen], is_wrong[seen])
        labels, planted = labels + len(seen), planted + is_wrong[seen].sum()
        if error == ERRORS[-1] and sought.matches[seen[:EARLY_VOTES]].sum() < sought.matches.sum():
            scores.append(after_rulings(vectors, sample, pool, seen[:EARLY_VOTES], sought.matches, said, dice))

    right = raised[Cause.TWIN, True] + raised[Cause.LEARNER, True]
    each = ", ".join(
        f"{cause} {raised[cause, True]}/{raised[cause, True] + raised[cause, False]}"
        for cause in (Cause.TWIN, Cause.LEARNER)
    )
    quality = f"precision {right / max(1, raised.total()):.2f}, recall {right / planted:.2f}" if planted else ""
    print(f"  {error:4.0%} wrong: {raised.total():4} disputes in {labels} labels ({each}) {quality}", flush=True)
    if scores:
        none, oldest, ours = np.mean(scores, axis=0)
        print(f"  Average precision: {none:.3f}; after {RULINGS} rulings, oldest first {oldest:.3f}, ours {ours:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds eurosat/ and rsicd/")
    parser.add_argument("--only", default="", help="only the sets whose names start so, such as val")
    arguments = parser.parse_args()

    for name, runs in cases(arguments.data):
        if name.startswith(arguments.only) and name != "val. bad text":
            print(name)
            vectors, queries = runs[0]
            features = pool_features(vectors, vectors[:: len(vectors) // 2048 + 1])
            for error in ERRORS:
                measure(vectors, features, [sought for sought in queries if sought.counts], error)


if __name__ == "__main__":
    main()
