"""Wasted views with the real images among 100,000 synthetic ones: a pool against all of them."""

import argparse
import json
import math
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.million import SETS, perturbed, real_vectors
from benchmarks.wasted_views import VALIDATION_TEXTS, encode, ours, wasted_on
from labeling.features import pool_features
from retrieval.encoders import DEFAULT_MODEL
from retrieval.index import SAMPLE_SIZE
from retrieval.scoring import standing
from tests.installation import Installation

OTHERS, PAGE = 100_000, 12


def haystack(data, queries):
    """Both real sets, among vectors made from the classes that no query seeks. With names, and each text's names."""
    validation = {"rsicd": dict(list(VALIDATION_TEXTS.items())[::2])} if queries == "validation" else {}
    vectors, names, unsought, sought = [], [], [], {}
    for name in SETS:
        real, classes = real_vectors(data / name)
        texts = validation.get(name) or json.loads((data / name / "queries.json").read_text())
        own = np.array([f"{name}/{number}.png" for number in range(len(real))])
        sought[name] = {text: set(own[classes == label]) for label, text in texts.items()}
        vectors, names = [*vectors, real], [*names, *own]
        unsought.append(real[~np.isin(classes, list(texts))])

    vectors.append(perturbed(np.concatenate(unsought), OTHERS)[0])
    names += [f"other-{number // 1000}/{number}.png" for number in range(OTHERS)]
    return np.concatenate(vectors), names, sought["rsicd" if validation else queries]


def wasted(admin, text, matches, project="big"):
    query, needed, wrong = (
        admin.post(f"projects/{project}/queries/", text=text)["id"],
        math.ceil(0.95 * len(matches)),
        0,
    )
    while True:
        tasks = admin.post(f"queries/{query}/claim/", count=PAGE)["tasks"]
        for task in tasks:
            needed, wrong = needed - (task["name"] in matches), wrong + (task["name"] not in matches)
            if not needed:
                return wrong
        votes = [{"task": task["id"], "verdict": "yes" if task["name"] in matches else "no"} for task in tasks]
        admin.post(f"queries/{query}/votes/", votes=votes)


def with_a_pool(vectors, names, sought):
    """Through the API, which a script answers faster than pools are renewed."""
    with tempfile.TemporaryDirectory() as scratch, Installation(scratch) as site:
        np.savez(Path(scratch, "vectors.npz"), files=names, vectors=vectors, model=DEFAULT_MODEL)
        for number, name in enumerate(names):
            (path := Path(scratch, "images", name)).parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (1, 1), number).save(path)

        site.run("ingest", "big", Path(scratch, "images"), "--vectors", Path(scratch, "vectors.npz"))
        admin = site.client("big", "admin", "admin")
        site.start()
        return [wasted(admin, text, matches) for text, matches in sought.items()]


def with_everything(vectors, names, sought):
    """The same learner in this process, since the features of all the items take minutes, and serve every query."""
    features = pool_features(vectors, vectors[:: len(vectors) // SAMPLE_SIZE + 1])
    counts, elsewhere = [], np.empty((0, 2), dtype=np.int64)
    for number, (text, matches) in enumerate(sought.items()):
        next_page = ours(vectors, features, standing(vectors, encode(text), vectors), elsewhere)
        count, found = wasted_on(next_page, np.isin(names, list(matches)))
        counts.append(int(count))
        elsewhere = np.r_[elsewhere, np.column_stack([found, np.full(len(found), number)])]
    return counts


WAYS = {"pool": with_a_pool, "everything": with_everything}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("ways", nargs="*", choices=list(WAYS), help="by default, both")
    parser.add_argument("--queries", choices=[*SETS, "validation"], default="rsicd", help="tune on the last")
    arguments = parser.parse_args()

    vectors, names, sought = haystack(arguments.data, arguments.queries)
    for way in arguments.ways or WAYS:
        counts = WAYS[way](vectors, names, sought)
        print(f"{way}: {sum(counts)} wasted views, {counts}", flush=True)


if __name__ == "__main__":
    main()
