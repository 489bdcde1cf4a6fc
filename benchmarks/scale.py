"""Times each command, route and page on archives of growing size. The smallest is the baseline.

The archives are synthetic: tiny noise images, with vectors in clusters. This measures time, and not quality.
"""

import argparse
import http.cookiejar
import re
import statistics
import tempfile
import time
import urllib.request
from pathlib import Path

import numpy as np
import psutil

from retrieval.encoders import DEFAULT_MODEL
from tests.installation import Installation, wait_for
from tests.samples import clusters, write_images

PAGES_VOTED = 60
SECONDS_ON_A_PAGE = 0.3
MAP = "/api/v1/projects/big/change-map/"


def milliseconds(work, times=5):
    def once(number):
        started = time.perf_counter()
        work(number)
        return 1000 * (time.perf_counter() - started)

    return [once(number) for number in range(times)]


def median(work, times=5):
    return statistics.median(milliseconds(work, times))


def signed_in_browser(link):
    browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar()))
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.open(link).read().decode())[1]
    browser.open(link, f"csrfmiddlewaretoken={token}".encode())
    return browser


def vote_and_claim(admin, query, tasks, count):
    votes = [{"task": task["id"], "verdict": "no" if int(task["name"][:2]) % 4 else "yes"} for task in tasks]
    admin.post(f"queries/{query}/votes/", votes=votes)
    tasks[:] = admin.post(f"queries/{query}/claim/", count=count)["tasks"]


def over_http(installation, size):
    admin = installation.client("big", "admin", "admin")
    installation.start()
    yield "API: first search", median(lambda _: admin.post("projects/big/search/", text="warm"), 1)
    yield "API: search, a new text", median(lambda number: admin.post("projects/big/search/", text=f"tanks {number}"))
    items = admin.get("projects/big/items/")["results"]
    yield (
        "API: search by an item",
        median(lambda number: admin.post("projects/big/search/", like=[items[number]["id"]])),
    )
    yield "API: an image", median(lambda number: admin.send("GET", items[number]["image"]), 20)
    yield "API: make a query", median(lambda _: admin.post("projects/big/queries/", text="tanks"), 1)

    tasks, waits = [], []
    for _ in range(PAGES_VOTED):
        waits += milliseconds(lambda _: vote_and_claim(admin, 1, tasks, 12), 1)
        time.sleep(SECONDS_ON_A_PAGE)
    yield "API: vote and next page, median", statistics.median(waits)
    yield "API: vote and next page, p95", statistics.quantiles(waits, n=20)[-1]

    for _ in range(size // 5 // 500):
        vote_and_claim(admin, 1, tasks, 500)
    vote_and_claim(admin, 1, tasks, 12)
    time.sleep(10)
    yield "  median, with a fifth labelled", median(lambda _: vote_and_claim(admin, 1, tasks, 12), 7)
    yield "API: progress", median(lambda _: admin.get("queries/1/progress/"))
    yield "API: 500 labels", median(lambda _: admin.get("queries/1/labels/"))
    yield "API: export", median(lambda _: export(admin), 3)

    browser = signed_in_browser(installation.link("big", "admin", "admin"))
    pages = [f"projects/big/{page}" for page in ("imagery/", "search/?text=tanks", "label/", "review/", "export/")]
    for page in [*pages, "queries/1/", "queries/1/history/", "queries/1/labels/"]:
        yield f"Page: {page}", median(lambda _, page=page: browser.open(f"{installation.address}/{page}").read())
    yield "Web server's memory, in MB", psutil.Process(installation.server.pid).memory_info().rss / 1e6


def export(admin):
    started = admin.post("projects/big/exports/", format="jsonl")["id"]
    admin.send("GET", wait_for(lambda: admin.get(f"exports/{started}/")["download"]))


def write_archive(folder, size, of_pairs):
    """Pairs also get a table that puts each at a point."""
    vectors, kinds = clusters(size, kinds=40, dimensions=768, spread=0.03)
    names = [f"{kind:02}/{number}.png" for number, kind in enumerate(kinds)]
    rows = (f"{name},{10 + number % 300 / 1000},{50 + number // 300 / 1000}\n" for number, name in enumerate(names))
    Path(folder, "places.csv").write_text("file,lon,lat\n" + "".join(rows))
    if of_pairs:
        names = [f"{side}/{name}" for side in ("after", "before") for name in names]
        vectors = np.concatenate([vectors, np.roll(vectors, 1, axis=0)])

    np.savez(Path(folder, "vectors.npz"), files=names, vectors=vectors.astype(np.float16), model=DEFAULT_MODEL)
    return write_images(Path(folder, "images"), names), Path(folder, "vectors.npz")


def change_maps(installation, scratch):
    installation.run("addtable", "big", Path(scratch, "places.csv"))
    admin = installation.client("big", "admin", "admin")
    for kind in ("geojson", "geotiff"):
        asked = {"text": "tanks", "threshold": 0, "kind": kind}
        yield f"API: change map, {kind}", median(lambda _, asked=asked: admin.send("POST", MAP, asked), 3)


def measure(size, of_pairs):
    with tempfile.TemporaryDirectory() as scratch, Installation(scratch) as installation:
        images, given = write_archive(scratch, size, of_pairs)
        installation.run("verify")

        def command(*arguments):
            return median(lambda _: installation.run(*arguments), 1)

        yield "Command: ingest --vectors", command("ingest", "big", images, "--vectors", given)
        yield "Command: ingest again", command("ingest", "big", images)
        yield "Command: search", command("search", "big", "tanks")
        yield from over_http(installation, size)
        yield from change_maps(installation, scratch) if of_pairs else ()
        yield "Command: export", command("export", "big", "--out", Path(scratch, "out"))
        yield "Command: verify", command("verify")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--pairs", action="store_true", help="as many before/after pairs")
    arguments = parser.parse_args()
    sizes = arguments.sizes

    results = [dict(measure(size, arguments.pairs)) for size in sizes]
    print(f"{'Milliseconds':42}" + "".join(f"{size:>10,}" for size in sizes) + "  largest / smallest")
    for name in results[0]:
        row = [result[name] for result in results]
        print(f"{name:42}" + "".join(f"{value:10,.0f}" for value in row) + f"{row[-1] / row[0]:10.1f}x")


if __name__ == "__main__":
    main()
