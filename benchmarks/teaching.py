"""The goal "teach": mean F1 of all labels, people's and the model's, after 60 and 120 votes, 12 a page.

Votes are simulated from each data set's own classes. Tune on the validation sets, which are those of wasted_views.py
and two harder ones made from them.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.wasted_views import PAGE, Sought, cases, encode
from labeling.features import pool_features
from labeling.learner import Learner, Pool
from labeling.sampling import choose, choose_hard
from labeling.teaching import BOUNDARY, LATEST_ANSWERS, can_label, hardness, has_settled, margins
from retrieval.scoring import standing

REPORTED = (60, 120)
BLURRED_TO = 24  # dimensions


def all_cases(data):
    """Yields a name, and runs of (vectors, what the learner sees of them, queries)."""
    for name, runs in cases(data):
        yield name, [(vectors, vectors, queries) for vectors, queries in runs]
        if name == "validation":
            vectors, queries = runs[0]
            axes, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(vectors.shape[1], BLURRED_TO)))
            yield "val. blurred", [(one, one @ axes.astype(np.float32), sought) for one, sought in runs[:3]]

            pairs = zip(queries, queries[5:] + queries[:5], strict=True)
            either = [Sought(f"{one.text} or {other.text}", one.matches | other.matches) for one, other in pairs]
            yield "val. two kinds", [(vectors, vectors, either)]


def at_random(learner, available, dice):
    return dice.choice(np.flatnonzero(available), PAGE, replace=False)


def likeliest(learner, available, dice):
    return [pick.position for pick in choose(learner, available, PAGE, dry_run=0)]


def hardest_alone(learner, available, dice):
    return np.argsort(np.where(available, -hardness(learner), np.inf))[:PAGE]


def hard_and_unlike(learner, available, dice):
    return [pick.position for pick in choose_hard(learner, available, PAGE)]


def logistic_regression(learner, vectors):
    model = LogisticRegression(C=10, class_weight="balanced", max_iter=300)
    return model.fit(vectors[learner.teachers], learner.answers[learner.teachers]).predict(vectors) > 0


def ours(learner, vectors):
    return margins(learner) > 0


def trusting_every_vote(learner, vectors):
    return learner.posterior() > BOUNDARY


def out_of_fold_boundary(learner, vectors):
    beliefs, answers = learner.out_of_fold()[learner.teachers], learner.answers[learner.teachers]
    boundaries = np.linspace(0.2, 0.8, 25)
    errors = ((beliefs > boundaries[:, None]) != answers).sum(axis=1) + np.abs(boundaries - BOUNDARY)
    return learner.posterior() > boundaries[errors.argmin()]


METHODS = {
    "Random, logistic regression": (at_random, logistic_regression),
    "Terrasift": (hard_and_unlike, ours),
    "  random order": (at_random, ours),
    "  likeliest first": (likeliest, ours),
    "  hard, however alike": (hardest_alone, ours),
    "  trusting every vote": (hard_and_unlike, trusting_every_vote),
    "  out-of-fold boundary": (hard_and_unlike, out_of_fold_boundary),
}


def f1(labels, matches):
    return 2 * (labels & matches).sum() / (labels.sum() + matches.sum())


def teach(method, vectors, pool, matches, wrong, seed):
    """Yields, at each reported number of votes, the F1 and whether the labels are said to have settled."""
    (next_page, label), learner, dice = method, Learner(pool), np.random.default_rng([seed, len(matches)])
    votes, asked = matches ^ (dice.random(len(matches)) < wrong), []
    while len(asked) < max(REPORTED):
        asked += map(int, next_page(learner, np.isnan(learner.answers), dice))
        learner.learn({position: float(votes[position]) for position in asked[-PAGE:]})

        if len(asked) in REPORTED:
            labels = label(learner, vectors) if can_label(votes[asked]) else np.zeros_like(matches)
            earlier = Learner(pool)
            earlier.learn({position: float(votes[position]) for position in asked[:-LATEST_ANSWERS]})
            is_settled = has_settled(changed=(labels != (margins(earlier) > 0)).sum(), matches=labels.sum())

            labels[asked] = votes[asked]
            yield f1(labels, matches), is_settled


def prepared(runs):
    """Yields what the learner sees, the pool and the matches, for each query that counts."""
    features, nothing = {}, np.empty((0, 2), dtype=np.int64)
    for vectors, seen, queries in runs:
        if id(seen) not in features:
            features[id(seen)] = pool_features(seen, seen[:: len(seen) // 2048 + 1])
        for sought in filter(lambda one: one.counts, queries):
            prior = standing(vectors, encode(sought.text), vectors)
            yield seen, Pool(features[id(seen)], prior, nothing), sought.matches


def measure(method, queries, *, wrong, repeats):
    runs = enumerate(queries * repeats)
    return np.array([list(teach(method, *query, wrong, seed)) for seed, query in runs])


def describe_settling(results):
    scores, settled = results[..., 0].ravel(), results[..., 1].ravel() > 0
    kinds = {"settled": scores[settled], "still learning": scores[~settled]}
    told = (
        f"{kind}: {len(one)}, F1 {one.mean():.3f}, least {one.min():.3f}" for kind, one in kinds.items() if len(one)
    )
    return "; ".join(told)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds eurosat/ and rsicd/")
    parser.add_argument("--only", default="", help="only the sets whose names start so, such as val")
    parser.add_argument("--repeats", type=int, default=5, help="of each query, where chance plays a part")
    arguments = parser.parse_args()

    for name, runs in all_cases(arguments.data):
        if name.startswith(arguments.only):
            print(f"{name:30}{'right votes':>14}{'1 in 10 wrong':>16}")
            run = partial(measure, queries=list(prepared(runs)))
            for title, method in METHODS.items():
                clean = run(method, wrong=0, repeats=arguments.repeats if method[0] is at_random else 1)
                noisy = run(method, wrong=0.1, repeats=arguments.repeats)
                figures = (*clean[..., 0].mean(axis=0), *noisy[..., 0].mean(axis=0))
                note = describe_settling(clean) if title == "Terrasift" else ""
                print(f"  {title:28}", *(f"{figure:7.3f}" for figure in figures), note, flush=True)


if __name__ == "__main__":
    main()
