"""The goal "teach" through the API: F1 on a real data set, or times on synthetic archives of growing size.

Set TERRASIFT_POOL_SIZE below a data set's size to see what labelling it in parts costs in F1.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.scale import median, milliseconds, signed_in_browser
from benchmarks.teaching import PAGE, REPORTED, f1
from retrieval.encoders import DEFAULT_MODEL
from tests.installation import Installation, wait_for
from tests.samples import clusters, write_images


def answer_a_page(admin, query, is_match):
    tasks = admin.post(f"queries/{query}/claim/", count=PAGE)["tasks"]
    votes = [{"task": task["id"], "verdict": "yes" if is_match(task["name"]) else "no"} for task in tasks]
    admin.post(f"queries/{query}/votes/", votes=votes)


def wait_for_the_model(admin, query):
    wait_for(lambda: admin.get(f"queries/{query}/labels/")["is_current"], 900)


def scores_of(admin, text, truth):
    query = admin.post("projects/p/queries/", text=text, goal="teach")["id"]
    for votes in range(PAGE, max(REPORTED) + 1, PAGE):
        answer_a_page(admin, query, truth.get)
        if votes in REPORTED:
            wait_for_the_model(admin, query)
            labels = {row["name"]: row["match"] for row in admin.rows(f"queries/{query}/labels/")}
            yield f1(np.array([labels.get(name, False) for name in truth]), np.array(list(truth.values())))


def quality(installation, folder):
    installation.run("ingest", "p", folder / "images", "--vectors", folder / "vectors.npz")
    admin = installation.client("p", "admin", "admin")
    installation.start()

    rows, results = list(map(json.loads, (folder / "truth.jsonl").read_text().splitlines())), []
    for label, text in json.loads((folder / "queries.json").read_text()).items():
        truth = {row["file"].removeprefix("images/"): row["label"] == label for row in rows}
        results.append(list(scores_of(admin, text, truth)))
        print(f"{label:24}", *(f"{score:7.3f}" for score in results[-1]), flush=True)
    print(f"{'Mean F1':24}", *(f"{score:7.3f}" for score in np.mean(results, axis=0)))


def times(installation, scratch, size):
    vectors, kinds = clusters(size, kinds=40, dimensions=768, spread=0.03)
    names = [f"{kind:02}/{number}.png" for number, kind in enumerate(kinds)]
    np.savez(scratch / "vectors.npz", files=names, vectors=vectors.astype(np.float16), model=DEFAULT_MODEL)
    installation.run("ingest", "p", write_images(scratch / "images", names), "--vectors", scratch / "vectors.npz")
    admin = installation.client("p", "admin", "admin")
    installation.start()

    query = admin.post("projects/p/queries/", text="tanks", goal="teach")["id"]
    pages = milliseconds(lambda _: answer_a_page(admin, query, lambda name: int(name[:2]) % 4 == 0), 10)
    yield "Claim and vote, median", statistics.median(pages)
    yield "Bringing the labels up to date", median(lambda _: wait_for_the_model(admin, query), 1)
    yield "API: 500 labels", median(lambda _: admin.get(f"queries/{query}/labels/"))
    yield "API: all labels", median(lambda _: admin.rows(f"queries/{query}/labels/"), 1)

    browser = signed_in_browser(installation.link("p", "admin", "admin"))
    for page in (f"queries/{query}/teaching/", f"queries/{query}/model-labels/"):
        yield f"Page: {page}", median(lambda _, page=page: browser.open(f"{installation.address}/{page}").read())
    export = ("export", "p", "--model-labels", "--out", scratch / "out")
    yield "Command: export --model-labels", median(lambda _: installation.run(*export), 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--data", type=Path, help="a folder such as eurosat/")
    what.add_argument("--size", type=int, help="of a synthetic archive")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch, Installation(scratch) as installation:
        if arguments.data:
            quality(installation, arguments.data.resolve())
        else:
            for name, taken in times(installation, Path(scratch), arguments.size):
                print(f"{name:40}{taken:10,.0f} ms", flush=True)


if __name__ == "__main__":
    main()
