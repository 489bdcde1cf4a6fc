"""Search's three stages against FAISS's flat search alone, with the texts already encoded.

It runs on the project "big" of the installation that the environment names, such as one of `benchmarks.team`'s.
"""

import argparse
import json
import os
import statistics
from pathlib import Path

import django
import faiss
import numpy as np

from benchmarks.million import SETS
from benchmarks.scale import milliseconds

TOP = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    texts = [text for name in SETS for text in json.loads((data / name / "queries.json").read_text()).values()]

    os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
    django.setup()
    from workbench.catalog.models import VectorSet
    from workbench.catalog.vector_sets import encoder_of, items_at
    from workbench.search.tasks import score

    vector_set = VectorSet.objects.get(project__name="big")
    flat = faiss.IndexFlatIP(vector_set.dimensions)
    flat.add(np.asarray(vector_set.file.rows(vector_set.count), dtype=np.float32))

    ours, theirs, shares = [], [], []
    for text in texts:
        probe = encoder_of(vector_set).encode_text(text)[None]
        found = {one["item"] for one in score(vector_set.project_id, top=TOP, text=text)["results"]}
        shares.append(len(found & items_at(vector_set, flat.search(probe, TOP)[1][0]).keys()) / TOP)
        ours += milliseconds(lambda _, text=text: score(vector_set.project_id, top=TOP, text=text), 2)
        theirs += milliseconds(lambda _, probe=probe: flat.search(probe, TOP), 2)

    print(f"Search: {statistics.median(ours):.1f} ms. FAISS flat: {statistics.median(theirs):.1f} ms.")
    print(f"Of its top {TOP}, over {len(texts)} texts: {np.mean(shares):.1%}, at least {min(shares):.0%}", flush=True)


if __name__ == "__main__":
    main()
