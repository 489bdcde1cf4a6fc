"""Wrong images seen before 95% of each query's matches are found, 12 a page: our queue, its parts, and baselines.

Votes are simulated from each data set's own classes and captions. The validation sets are the ones to tune on:
they use only the classes of RSICD that its test queries leave alone.
"""

import argparse
import json
import math
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from labeling.features import pool_features
from labeling.learner import Learner, Pool
from labeling.sampling import EXPLORE_AFTER, choose
from labeling.stopping import dry_run
from retrieval.encoders import DEFAULT_MODEL, find_checkpoint, load_encoder
from retrieval.scoring import standing

PAGE = 12
VALIDATION_TEXTS = {
    **{"BareLand": "bare land", "BaseballField": "a baseball field", "Beach": "a beach", "Desert": "desert"},
    **{"Center": "a large convention center building", "Commercial": "a commercial district", "Forest": "forest"},
    **{"DenseResidential": "a dense residential area", "MediumResidential": "a suburb with houses and gardens"},
    **{"Meadow": "a meadow", "Mountain": "mountains", "Park": "a park", "Pond": "a pond", "Stadium": "a stadium"},
    **{"Playground": "a sports field with a running track", "Resort": "a resort with swimming pools"},
    **{"Square": "a town square", "Viaduct": "a highway interchange"},
}
# Things that captions name across several classes, so that these queries overlap the class queries before them.
CAPTION_WORDS = {
    **{"swimming": "a swimming pool", "football": "a football field", "basketball": "a basketball court"},
    **{"tennis": "a tennis court", "lake": "a lake", "waves": "waves", "island": "an island"},
}


@dataclass(frozen=True)
class Sought:
    text: str
    matches: np.ndarray
    counts: bool = True


@cache
def encode(text):
    return load_encoder(find_checkpoint(DEFAULT_MODEL)).encode_text(text)


def load(folder):
    stored = np.load(folder / "vectors.npz")
    truth = {row["file"]: row["label"] for row in map(json.loads, (folder / "truth.jsonl").read_text().splitlines())}
    return stored["vectors"].astype(np.float32), np.array([truth[f"images/{file}"] for file in stored["files"]])


def cases(data):
    """Yields a name, and runs of (vectors, the queries of one project in order)."""
    vectors, classes = load(data / "rsicd")
    by_class = [Sought(text, classes == name) for name, text in VALIDATION_TEXTS.items()]
    yield "validation", [(vectors, by_class), *(thinned(vectors, classes, by_class, seed) for seed in range(5))]

    captions = json.loads((data / "rsicd/captions.json").read_text())["images"]
    words = {row["filename"]: {word for one in row["sentences"] for word in one["tokens"]} for row in captions}
    files = np.load(data / "rsicd/vectors.npz")["files"]
    named = [Sought(text, np.array([word in words[file] for file in files])) for word, text in CAPTION_WORDS.items()]
    yield "val. objects", [(vectors, [*(Sought(one.text, one.matches, False) for one in by_class), *named])]

    wrong = zip(by_class, by_class[7:] + by_class[:7], strict=True)
    yield "val. bad text", [(vectors, [Sought(other.text, one.matches)]) for one, other in wrong]

    for name in ("eurosat", "rsicd"):
        vectors, classes = load(data / name)
        texts = json.loads((data / name / "queries.json").read_text())
        yield name, [(vectors, [Sought(text, classes == label) for label, text in texts.items()])]


def thinned(vectors, classes, queries, seed):
    """Some classes made rarer, and the queries in another order."""
    dice = np.random.default_rng(seed)
    share = {name: dice.choice([0.3, 0.6, 1]) for name in np.unique(classes)}
    kept = dice.random(len(classes)) < [share[name] for name in classes]
    return vectors[kept], [Sought(one.text, one.matches[kept]) for one in dice.permutation(queries)]


def text_alone(vectors, features, prior, elsewhere):
    return lambda answers, available: np.argsort(np.where(available, -prior, np.inf))[:PAGE]


def logistic_regression(vectors, features, prior, elsewhere):
    def page(answers, available):
        scores = prior
        if len(set(answers.values())) == 2:
            model = LogisticRegression(C=10, class_weight="balanced", max_iter=300)
            scores = model.fit(vectors[list(answers)], list(answers.values())).decision_function(vectors)
        return np.argsort(np.where(available, -scores, np.inf))[:PAGE]

    return page


def ours(vectors, features, prior, elsewhere, *, other_queries=True, spreads=None):
    learner = Learner(Pool(features, prior, elsewhere if other_queries else elsewhere[:0]))

    def page(answers, available):
        learner.learn(dict(list(answers.items())[-PAGE:]))
        run = dry_run(reversed(answers.values())) if spreads is None else spreads * EXPLORE_AFTER
        return [pick.position for pick in choose(learner, available, PAGE, dry_run=run)]

    return page


METHODS = {
    "Text alone": text_alone,
    "Logistic regression": logistic_regression,
    "Terrasift": ours,
    "  without other queries": partial(ours, other_queries=False),
    "  never spreading": partial(ours, spreads=False),
    "  always spreading": partial(ours, spreads=True),
}


def wasted_on(next_page, matches):
    """Returns the wasted views, and the matches that were confirmed."""
    answers, available, needed = {}, np.ones(len(matches), dtype=bool), math.ceil(0.95 * matches.sum())
    while True:
        for position in next_page(answers, available):
            answers[int(position)], available[position] = float(matches[position]), False
            needed -= matches[position]
            if not needed:
                found = np.flatnonzero(matches & ~available)
                return len(answers) - len(found), found


def wasted_in_project(method, vectors, features, queries):
    total, elsewhere = 0, np.empty((0, 2), dtype=np.int64)
    for number, sought in enumerate(queries):
        prior = standing(vectors, encode(sought.text), vectors)
        wasted, found = wasted_on(method(vectors, features, prior, elsewhere), sought.matches)
        total += wasted * sought.counts
        elsewhere = np.r_[elsewhere, np.column_stack([found, np.full(len(found), number)])]
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds eurosat/ and rsicd/")
    parser.add_argument("--only", default="", help="only the sets whose names start so, such as val")
    arguments = parser.parse_args()

    for name, runs in cases(arguments.data):
        if name.startswith(arguments.only):
            print(name)
            distinct = {id(vectors): vectors for vectors, _ in runs}
            features = {key: pool_features(one, one[:: len(one) // 2048 + 1]) for key, one in distinct.items()}
            for title, method in METHODS.items():
                wasted = sum(wasted_in_project(method, one, features[id(one)], queries) for one, queries in runs)
                print(f"  {title:26}{wasted:8}", flush=True)


if __name__ == "__main__":
    main()
