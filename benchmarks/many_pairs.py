"""Text search over many pairs through the API, against FAISS's flat search alone over one vector for each pair.

The chips' vectors are synthetic, with the mean and covariance of LEVIR-CC's. The texts are its captions, and are
encoded beforehand on both sides.
"""

import argparse
import os
import statistics
import time
from functools import partial
from itertools import batched, combinations
from unittest.mock import patch

import faiss
import numpy as np

from benchmarks import levir
from benchmarks.made_up import made_up_project
from retrieval.change.reading import read_change
from retrieval.change.seeking import SHORTLIST
from retrieval.scoring import standing
from retrieval.vectors import normalise

TOP, SEARCHES, SIDE_ITEMS = 20, 30, 3000


def add_pairs(project, chips, sides, changes):
    """The grids are a file of zeros, which costs the same to score."""
    from workbench.catalog.models import Item, Pair
    from workbench.catalog.vector_sets import own_grids

    project.of_pairs, vector_set = True, project.vector_set
    project.save()
    vars(vector_set).update(dimensions=chips.shape[1], count=len(chips), pair_count=len(sides))
    vector_set.save()
    vector_set.file.write(0, chips)
    grids = own_grids(vector_set).file
    grids.path.touch()
    os.truncate(grids.path, 2 * grids.dimensions * len(chips))

    first, ids = project.items.first(), list(project.items.values_list("id", flat=True))
    project.items.update(kind=Item.Kind.SIDE)
    alike = {"project": project, "kind": Item.Kind.PAIR, "chip_id": first.chip_id, "file_id": first.file_id}
    for rows in batched(range(len(sides)), 10_000, strict=False):
        items = Item.objects.bulk_create(Item(name=row, **alike) for row in rows)
        Pair.objects.bulk_create(
            Pair(
                **{"item": item, "vector_set": vector_set, "row": row, "change": changes[row]},
                **{"before_id": ids[row // SIDE_ITEMS], "after_id": ids[row % SIDE_ITEMS]},
                **{"before_row": sides[row, 0], "after_row": sides[row, 1]},
            )
            for item, row in zip(items, rows, strict=True)
        )


def median_ms(work, inputs):
    times = []
    for one in inputs:
        started = time.perf_counter()
        work(one)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def both_stages(seeker, index, text):
    probe = seeker.probe(text)
    rows = index.nearest(probe, SHORTLIST)
    vectors = index.vectors(rows)
    return seeker.reranked(text, standing(vectors, probe, index.sample()), vectors, index.sides(rows))


def flat_ms(vectors, probes):
    flat = faiss.IndexFlatIP(vectors.shape[1])
    flat.add(vectors)
    return median_ms(lambda probe: flat.search(probe, TOP), probes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    levir.add_arguments(parser)
    parser.add_argument("--pairs", type=int, default=420_000)
    parser.add_argument("--dates", type=int, default=7, help="of each place. Every two of them make a pair")
    arguments = parser.parse_args()

    data, dice = levir.load(arguments.data, arguments.cache), np.random.default_rng(0)
    steps = np.array(list(combinations(range(arguments.dates), 2)))
    places = arguments.pairs // len(steps)
    sides = (arguments.dates * np.arange(places)[:, None, None] + steps).reshape(-1, 2)

    mean, (_, spreads, axes) = data.vectors.mean(axis=0), np.linalg.svd(data.vectors - data.vectors.mean(axis=0), False)
    mixing = spreads[:, None] * axes / len(data.vectors) ** 0.5
    counts = map(len, np.array_split(np.arange(places * arguments.dates), 50))
    chips = np.concatenate(
        [normalise(mean + dice.standard_normal((n, len(mixing)), np.float32) @ mixing) for n in counts]
    )

    texts = list(dict.fromkeys(text for some in data.texts for text in some if read_change(text).now))[:SEARCHES]
    baseline = flat_ms(chips[sides[:, 1]], [data.phrases[read_change(text).now][None] for text in texts])

    with made_up_project(SIDE_ITEMS) as (project, (admin, *_)):
        from workbench.search import probes, tasks
        from workbench.search.indexes import pair_index_of

        add_pairs(project, chips, sides, dice.choice(data.changes, len(sides)))

        def search(text):
            reply = admin.post("/api/v1/projects/big/search/", {"text": text, "top": TOP}, "application/json")
            assert len(reply.json()["results"]) == TOP

        with (
            patch.object(probes, "_look_vector", lambda _, text: data.phrases[text]),
            patch.object(tasks, "notice_for", lambda *_: None),
        ):
            first, whole = median_ms(search, texts[:1]), median_ms(search, texts)
            seeker, index = probes.seeker_of(project.vector_set), pair_index_of(project.vector_set)
            found, both = list(map(seeker.probe, texts)), median_ms(partial(both_stages, seeker, index), texts)

        alone = median_ms(lambda probe: index.nearest(probe, TOP), found)
        exact = np.concatenate(
            [index.vectors(rows) @ np.transpose(found) for rows in np.array_split(np.arange(len(sides)), 50)]
        )
        best = np.argsort(-exact, axis=0)[:TOP].T
        kept = np.mean([np.isin(rows, index.nearest(probe, TOP)) for rows, probe in zip(best, found, strict=True)])

    print(f"{len(sides):,} pairs of {len(chips):,} chips. FAISS flat: {baseline:.0f} ms")
    print(f"The index alone: {alone:.1f} ms, {baseline / alone:.1f}x, with {kept:.1%} of the exact best {TOP}")
    print(f"Both stages: {both:.1f} ms, {baseline / both:.1f}x")
    print(f"The whole search, API: {whole:.0f} ms, {baseline / whole:.1f}x. A process's first: {first / 1000:.1f} s")


if __name__ == "__main__":
    main()
