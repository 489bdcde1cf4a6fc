"""Searches through the API with filters that keep 0.1% of a synthetic archive, against no filter and exact search.

Every search has another example and another filter, so that none is answered from the last one's work.
"""

import argparse
import csv
import statistics
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from benchmarks.scale import median, milliseconds, signed_in_browser
from retrieval.encoders import DEFAULT_MODEL
from tests.installation import Installation
from tests.samples import clusters, write_images

PARTS, PAGE, SEARCHES = 1000, 48, 30
FIRST_DAY, STRIP = date(2024, 1, 1), 0.001


def day(part):
    return (FIRST_DAY + timedelta(int(part))).isoformat()


def strip(part):
    west, east = 10 + STRIP * part, 10 + STRIP * (part + 1)
    return {"type": "Polygon", "coordinates": [[[west, 45], [east, 45], [east, 46], [west, 46], [west, 45]]]}


FILTERS = {
    "one date": lambda part: {"start": day(part), "end": day(part)},
    "one attribute": lambda part: {"attributes": {"farm": [f"farm {part}"]}},
    "a region": lambda part: {"region": strip(part)},
}


def write_archive(folder, size):
    """Each item is in one of a thousand parts, which sets its date, its farm and its longitude."""
    dice = np.random.default_rng(0)
    vectors, parts = clusters(size, kinds=40, dimensions=768, spread=0.03)[0].astype(np.float16), dice.permutation(size)
    names, parts = [f"{number // 1000}/{number}.png" for number in range(size)], parts % PARTS
    write_images(folder / "images", names)
    np.savez(folder / "vectors.npz", files=names, vectors=vectors, model=DEFAULT_MODEL)

    with (folder / "files.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "date", "farm", "longitude", "latitude"])
        for name, part in zip(names, parts, strict=True):
            place = 10 + STRIP * (part + dice.uniform(0.1, 0.9)), dice.uniform(45.1, 45.9)
            table.writerow([name, day(part), f"farm {part}", *(f"{degrees:.6f}" for degrees in place)])
    return np.array(names), vectors.astype(np.float32), parts


def measure(folder, installation, size):
    names, vectors, parts = write_archive(folder, size)
    given = ("--vectors", folder / "vectors.npz", "--metadata", folder / "files.csv")
    installation.run("ingest", "big", folder / "images", *given)
    admin = installation.client("big", "admin", "admin")
    installation.start()
    examples = admin.get("projects/big/items/")["results"]

    def search(number, **more):
        return admin.post("projects/big/search/", like=[examples[number]["id"]], top=PAGE, **more)["results"]

    yield "The first search, ms", median(search, 1)
    yield "The first with a filter, ms", median(lambda _: search(0, filters=FILTERS["a region"](999)), 1)
    yield "No filter, ms", median(search, SEARCHES)

    for title, filters in FILTERS.items():
        pages = []
        times = milliseconds(lambda n, f=filters, pages=pages: pages.append(search(n, filters=f(n))), SEARCHES)
        yield f"Filtered by {title}, ms", statistics.median(times)

        exact = 0
        for number, page in enumerate(pages):
            cosines = vectors[parts == number] @ vectors[names == examples[number]["name"]][0]
            exact += {result["name"] for result in page} == set(names[parts == number][np.argsort(-cosines)[:PAGE]])
        yield f"  full pages equal to exact search, of {SEARCHES}", exact

    def context(part):
        return [{name: value for filters in FILTERS.values() for name, value in filters(part).items()}]

    yield "All three as context, ms", median(lambda number: search(number, context=context(number)), SEARCHES)
    yield "The map of all, ms", median(lambda _: admin.post("projects/big/map/", text=""))
    browser = signed_in_browser(installation.link("big", "admin", "admin"))
    yield (
        "The search page, ms",
        median(lambda n: browser.open(f"{installation.address}/projects/big/search/?like={n + 1}")),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    size = parser.parse_args().size

    with tempfile.TemporaryDirectory() as scratch, Installation(scratch) as installation:
        for title, figure in measure(Path(scratch), installation, size):
            print(f"{title:45}{figure:8,.0f}", flush=True)


if __name__ == "__main__":
    main()
