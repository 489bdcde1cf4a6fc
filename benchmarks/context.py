"""What metadata does for search and the queue, on real images with SYNTHETIC dates, places, crops and weather.

Each query has an outbreak: ten days, one of 16 zones, one of four crops. Each of a match's three facts is the
outbreak's with a chance of 0.7, and all else is drawn evenly. A wrong context names other days, another zone and
another crop. A misleading one names the outbreak of the class that looks most like the one sought.
"""

import argparse
import json
from datetime import date
from pathlib import Path

import numpy as np
import shapely
from sklearn.metrics import average_precision_score

from benchmarks.wasted_views import PAGE, VALIDATION_TEXTS, encode, load
from labeling.features import pool_features
from labeling.learner import Learner, Pool
from labeling.sampling import choose
from labeling.stopping import dry_run
from retrieval.context.conditions import Conditions
from retrieval.context.evidence import weigh
from retrieval.context.facts import Facts
from retrieval.context.joins import Join, Observations
from retrieval.context.records import Record
from retrieval.context.weights import Weights
from retrieval.scoring import as_standing, standing

FIRST_DAY, DAYS, ACROSS, SIDE = date(2026, 5, 1).toordinal(), 120, 4, 0.05
CROPS = ("maize", "wheat", "rice", "soy")
FOLLOWS = 0.7
PAGES = 6
ZONES = [
    Record(f"zone {east + ACROSS * north}", geometry=shapely.box(*SIDE * np.array([east, north, east + 1, north + 1])))
    for north in range(ACROSS)
    for east in range(ACROSS)
]


def world(dice, outbreaks):
    """`outbreaks` are masks of images. Returns the facts, and the context of each."""
    count = len(outbreaks[0])
    days, zones, crops = (dice.integers(most, size=count) for most in (DAYS, len(ZONES), len(CROPS)))
    starts, homes, hosts = (dice.permutation(most)[: len(outbreaks)] for most in (DAYS // 10, len(ZONES), len(CROPS)))

    contexts = []
    for mask, start, home, host in zip(outbreaks, 10 * starts, homes, hosts, strict=True):
        for facts, value in ((days, start + dice.integers(10, size=count)), (zones, home), (crops, host)):
            facts[:] = np.where(mask & (dice.random(count) < FOLLOWS), value, facts)
        first, last = (date.fromordinal(FIRST_DAY + start + step) for step in (0, 9))
        contexts.append(Conditions(first, last, (ZONES[home].name,), attributes={"crop": (CROPS[host],)}))

    places = shapely.points(SIDE * (np.c_[zones % ACROSS, zones // ACROSS] + dice.random((count, 2))))
    of_files = Join([{"crop": crop} for crop in CROPS], np.arange(count), crops)
    return Facts((FIRST_DAY + days).astype(np.float32), places, [of_files], ZONES, [weather(dice)]), contexts


def weather(dice):
    season = 70 + 15 * np.sin(np.arange(DAYS) / 6 + dice.uniform(0, 6))
    return Observations(
        [
            Record(zone.name, date.fromordinal(FIRST_DAY + day), values={"humidity": humidity + dice.normal(0, 5)})
            for zone in ZONES
            for day, humidity in enumerate(season)
        ]
    )


def added_by(facts, context, look):
    sources = weigh(facts, [context]).sources
    return as_standing(look, sources, Weights().shares(sources)) - look


def run_queue(pool, matches):
    """The matches on each of the first pages, and the wrong images seen before 95% of the matches are found."""
    learner, available, verdicts = Learner(pool), np.ones(len(matches), dtype=bool), []
    while sum(verdicts) < 0.95 * matches.sum() or len(verdicts) < PAGES * PAGE:
        page = [pick.position for pick in choose(learner, available, PAGE, dry_run=dry_run(reversed(verdicts)))]
        learner.learn(dict(zip(page, matches[page].astype(float), strict=True)))
        available[page] = False
        verdicts += matches[page].tolist()

    seen = np.searchsorted(np.cumsum(verdicts), 0.95 * matches.sum()) + 1
    return *np.reshape(verdicts[: PAGES * PAGE], (PAGES, PAGE)).sum(axis=1), seen - sum(verdicts[:seen])


def measure(vectors, classes, texts):
    features, rows = pool_features(vectors, vectors[::3]), {}
    bare = Facts(np.full(len(vectors), np.nan, dtype=np.float32), np.full(len(vectors), None))

    for number, (name, text) in enumerate(texts.items()):
        matches, look = classes == name, standing(vectors, encode(text), vectors)
        rival = max(set(classes) - {name}, key=lambda other: look[classes == other].mean())
        facts, (right, misleading, wrong) = world(
            np.random.default_rng(number), (matches, classes == rival, classes == "")
        )

        cases = {"Without metadata": 0 * look, "Absent": added_by(bare, right, look)}
        cases |= {"Right": added_by(facts, right, look), "Wrong": added_by(facts, wrong, look)}
        cases["Misleading"] = added_by(facts, misleading, look)
        for case, added in cases.items():
            queue = run_queue(Pool(features, look, np.empty((0, 2), dtype=np.int64), added), matches)
            rows.setdefault(case, []).append((average_precision_score(matches, look + added), *queue))
    return {case: np.mean(figures, axis=0) for case, figures in rows.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds rsicd/ and eurosat/")
    parser.add_argument("--validation", action="store_true", help="the queries to tune on, in place of the tests'")
    arguments = parser.parse_args()

    for name in ["rsicd"] if arguments.validation else ["rsicd", "eurosat"]:
        folder = arguments.data / name
        texts = VALIDATION_TEXTS if arguments.validation else json.loads((folder / "queries.json").read_text())
        print(f"{name:18}  mAP   matches on pages 1 to {PAGES}, of {PAGE}     wasted views a query")
        for case, (precision, *pages, wasted) in measure(*load(folder), texts).items():
            print(f"{case:18}{precision:6.3f}{''.join(f'{page:6.1f}' for page in pages)}{wasted:10.1f}", flush=True)


if __name__ == "__main__":
    main()
