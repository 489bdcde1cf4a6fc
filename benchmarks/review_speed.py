"""Times the expert's routes on one query with many labels.

The rows are synthetic and made in bulk: vectors in clusters, and one vote on each item, of which 2% are wrong.
"""

import argparse
import os
import tempfile
import time

import django
import numpy as np
from django.core.management import call_command

from tests.samples import clusters

DIMENSIONS, WRONG_ONE_IN = 768, 50


def make_items(project, size):
    from workbench.catalog.models import Archive, Chip, File, Item, Scene, Vector, VectorSet

    vectors, kinds = clusters(size, kinds=20, dimensions=DIMENSIONS, spread=0.03)
    vector_set = VectorSet.objects.create(project=project, dimensions=DIMENSIONS, count=size)
    vector_set.file.write(0, vectors)

    file = File.objects.create(archive=Archive.objects.create(project=project), turn=0)
    scene = Scene.objects.create(project=project, width=size, height=1)
    chips = Chip.objects.bulk_create(Chip(scene=scene, x=x, width=1, height=1) for x in range(size))
    Vector.objects.bulk_create(Vector(vector_set=vector_set, chip=chip, row=chip.x, checksum=0) for chip in chips)
    items = Item.objects.bulk_create(Item(project=project, name=chip.x, chip=chip, file=file) for chip in chips)
    return items, (kinds < 5) ^ (np.random.default_rng(0).integers(WRONG_ONE_IN, size=size) == 0)


def make_query(project, person, items, said):
    from django.utils import timezone

    from workbench.annotation.models import Query, Tally, Task
    from workbench.search.models import Key

    query = Query.objects.create(project=project, author=person, key=Key.objects.create(project=project), revision=1)
    votes = list(zip(items, said.tolist(), strict=True))
    lent = {"query": query, "person": person, "lease_ends": timezone.now()}
    Task.objects.bulk_create(Task(item=item, verdict="yes" if yes else "no", **lent) for item, yes in votes)
    lone = {"query": query, "revision": 1, "source": "annotator", "agreeing": 1}
    Tally.objects.bulk_create(Tally(item=item, match=yes, yes=yes, no=not yes, **lone) for item, yes in votes)
    return query


def measure(size):
    from django.test import Client

    from workbench.projects.members import add_member
    from workbench.projects.models import Project
    from workbench.review.models import Scan

    project = Project.objects.create(name=f"p{size}")
    person = add_member(project=project, name="expert", role="expert").person
    query = make_query(project, person, *make_items(project, size))
    expert, api = Client(HTTP_HOST="localhost"), f"/api/v1/projects/{project.name}"
    expert.force_login(person)

    def timed(title, request):
        started, used = time.perf_counter(), time.process_time()
        reply = request()
        assert reply.status_code == 200, reply.content
        wall, cpu = 1000 * (time.perf_counter() - started), 1000 * (time.process_time() - used)
        print(f"  {title:44}{wall:7.0f} ms ({cpu:.0f} of CPU)", flush=True)
        return reply

    print(f"{size} labels")
    timed("First list of disputes", lambda: expert.get(f"{api}/disputes/"))
    requests = 1
    while Scan.objects.filter(revision=-1).exists():
        expert.get(f"{api}/disputes/")
        requests += 1
    print(f"  All was scanned after {requests} requests")

    last = timed("List, nothing changed", lambda: expert.get(f"{api}/disputes/")).json()["results"][-1]
    timed("Review page", lambda: expert.get(f"/projects/{project.name}/review/"))
    timed(
        "Ruling", lambda: expert.post(f"/api/v1/disputes/{last['id']}/resolve/", {"verdict": "yes"}, "application/json")
    )
    timed("Next cases, after a ruling", lambda: expert.get(f"{api}/disputes/next/"))
    timed("Rulings against me", lambda: expert.get(f"{api}/rulings-against-me/"))
    timed("Labelling page", lambda: expert.get(f"/queries/{query.id}/"))
    timed("Labels page", lambda: expert.get(f"/queries/{query.id}/labels/"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[10_000, 100_000])
    sizes = parser.parse_args().sizes

    with tempfile.TemporaryDirectory() as home:
        os.environ.update(TERRASIFT_HOME=home, DJANGO_SETTINGS_MODULE="workbench.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        for size in sizes:
            measure(size)


if __name__ == "__main__":
    main()
