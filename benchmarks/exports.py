"""Times `export` in each format on synthetic labels: placed chips with a label each, and no images."""

import argparse
import hashlib
import shutil
import tempfile
import time
from itertools import batched
from pathlib import Path

from benchmarks.dashboard import add_query
from benchmarks.made_up import made_up_project, run_command

QUERIES, CHIPS_ACROSS, DEGREES = 4, 40, 0.02
FORMATS = ("jsonl", "csv", "parquet", "geojson", "geopackage")


def add_labels(project, people, count):
    """Scenes of 1,600 chips, each chip with a label in one query."""
    from workbench.annotation.models import Tally
    from workbench.catalog.models import Chip, Item

    queries, archive = [add_query(project, people, number) for number in range(QUERIES)], project.archives.get()
    for number, some in enumerate(batched(range(count), CHIPS_ACROSS**2, strict=False)):
        file = archive.files.create(path=f"scenes/{number}.tif", stamp="", turn=0)
        scene = project.scenes.create(sha256=hashlib.sha256(b"%d" % number).hexdigest(), width=1, height=1)
        chips = Chip.objects.bulk_create(Chip(scene=scene, **_chip(number, at)) for at in range(len(some)))
        items = Item.objects.bulk_create(
            Item(project=project, name=f"{file.path}#{chip.x},{chip.y}", chip=chip, file=file) for chip in chips
        )
        Tally.objects.bulk_create(
            Tally(
                query=queries[at % QUERIES], item=item, revision=0, source="annotator", risk=0.1, **_vote(at % 3 == 0)
            )
            for at, item in enumerate(items)
        )


def _chip(scene, at):
    row, column = divmod(at, CHIPS_ACROSS)
    west, north = scene % 100 + column * DEGREES, scene // 100 - row * DEGREES
    corners = ((0, 0), (0, 1), (1, 1), (1, 0), (0, 0))
    ring = [[round(west + x * DEGREES, 7), round(north - y * DEGREES, 7)] for x, y in corners]
    window = {"x": 256 * column, "y": 256 * row, "width": 256, "height": 256}
    return {**window, "footprint": {"type": "Polygon", "coordinates": [ring]}}


def _vote(match):
    return {"match": match, "lean": match, "yes": int(match), "no": int(not match)}


def through_the_api(admin):
    """From the request to the last byte of the zip, with the worker's step run here."""
    from workbench.jobs.tasks import advance

    started = time.perf_counter()
    export = admin.post("/api/v1/projects/big/exports/", {}, "application/json").json()
    advance(export["job"]["id"], "export")
    admin.get(f"/api/v1/exports/{export['id']}/download/").getvalue()
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=int, default=100_000)
    parser.add_argument("--formats", nargs="+", default=FORMATS)
    parser.add_argument("--label-studio", type=Path, metavar="PYTHON", help="of an environment that has Label Studio")
    arguments = parser.parse_args()

    with made_up_project(0) as (project, clients), tempfile.TemporaryDirectory() as scratch:
        from django.conf import settings

        add_labels(project, [client.person for client in clients], arguments.labels)
        for format in arguments.formats:
            run_command(format, settings.HOME, "export", "big", "--format", format, "--out", Path(scratch, format))
            shutil.rmtree(Path(scratch, format))

        seconds = sorted(through_the_api(clients[0]) for _ in range(3))[1]
        print(f"jsonl through the API: {seconds:.2f} s", flush=True)
        if arguments.label_studio:
            from benchmarks.label_studio import export_seconds

            theirs = export_seconds(arguments.label_studio, arguments.labels)
            print(f"Label Studio's JSON through its API: {theirs:.1f} s, {theirs / seconds:.1f} times as long")
        run_command("delete", settings.HOME, "delete", "big", "--confirm", "big")


if __name__ == "__main__":
    main()
