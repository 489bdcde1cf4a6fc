"""Times a team's deployment on synthetic archives, with PostgreSQL, Redis and a shared folder on this machine.

WORK keeps the archives and the databases, so that a part can be run again without the ingest.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import psutil
import psycopg

from benchmarks.label_studio import add_project, answer, label_studio
from benchmarks.million import write_archive
from benchmarks.scale import milliseconds
from benchmarks.wasted_views import VALIDATION_TEXTS
from tests.deployment import Deployment
from tests.installation import Client, wait_for
from tests.samples import write_images
from tests.services import Postgres, Redis

SIZES = SMALL, MIDDLE, LARGE = (10_000, 100_000, 1_000_000)
TEXT, MATCH = "a river", "/River-"
PAGE, PAGES, ONE_AT_A_TIME, ANNOTATORS, SECONDS = 12, 60, 150, 50, 30
SECONDS_ON_A_PAGE = 0.3


class Bench:
    def __init__(self, arguments, postgres, redis):
        self.data, self.work, self.peer = arguments.data, arguments.work, arguments.label_studio
        self.postgres, self.redis = postgres, redis

    def database(self, name):
        with psycopg.connect(self.postgres.url, autocommit=True) as server:
            if not server.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
                server.execute(f"CREATE DATABASE {name}")
        return urlsplit(self.postgres.url)._replace(path=name).geturl()

    def site(self, size):
        return Deployment(self.work / f"site-{size}", DATABASE_URL=self.database(f"n{size}"), REDIS_URL=self.redis.url)

    @contextmanager
    def running(self, size):
        site = self.site(size)
        owner = site.client("big", "owner", "admin")
        try:
            site.start_all(owner)
            yield site, owner
        finally:
            site.stop()


def ingests(bench):
    for size in SIZES:
        site, folder = bench.site(size), bench.work / str(size)
        if not folder.exists():
            write_archive(bench.data, folder, size)

        site.run("verify")
        started, used = time.perf_counter(), os.times().children_user
        said = site.run("ingest", "big", folder / "images", "--vectors", folder / "vectors.npz").strip()
        seconds, own = time.perf_counter() - started, os.times().children_user - used
        print(
            f"ingest --vectors, {size:,}: {seconds:.0f} s, {own:.0f} s of the command's processor. {said}", flush=True
        )


class Annotator:
    """Answers what it holds and claims again, as one step."""

    def __init__(self, client, query, size):
        self.client, self.query, self.size = client, query, size
        self.tasks = self.claim(size)

    def claim(self, size):
        return self.client.post(f"queries/{self.query}/claim/", count=size)["tasks"]

    def step(self, next_size=None):
        votes = [{"task": task["id"], "verdict": "yes" if MATCH in task["name"] else "no"} for task in self.tasks]
        self.client.post(f"queries/{self.query}/votes/", votes=votes)
        self.tasks = self.claim(next_size or self.size)
        return len(votes)


def timed(step, times=PAGES, pause=SECONDS_ON_A_PAGE):
    """The median, in milliseconds."""
    waits = []
    for _ in range(times):
        waits += milliseconds(lambda _: step(), 1)
        time.sleep(pause)
    return statistics.median(waits)


def rate(steps):
    """Decisions a second and failed steps, with each of `steps` repeated by a thread of its own."""

    def repeat(step):
        decisions = failures = 0
        while time.perf_counter() < started + SECONDS:
            try:
                decisions += step()
            except (AssertionError, httpx2.HTTPError):
                failures += 1
        return decisions, failures

    started = time.perf_counter()
    with ThreadPoolExecutor(len(steps)) as threads:
        decisions, failures = map(sum, zip(*threads.map(repeat, steps), strict=True))
    return f"{decisions / (time.perf_counter() - started):.1f} decisions a second, {failures} failures"


def new_query(owner):
    wait_for(lambda: not owner.get("status/")["active"], 3600)
    return owner.post("projects/big/queries/", text=TEXT)["id"]


def decisions(bench):
    with bench.running(MIDDLE) as (_, owner):
        alone = Annotator(owner, new_query(owner), 1)
        print(f"Terrasift, one at a time: {timed(alone.step, ONE_AT_A_TIME, 0):.1f} ms", flush=True)

        query = new_query(owner)
        team = [Annotator(client, query, PAGE) for client in invited(owner, ANNOTATORS)]
        print(f"Terrasift, {ANNOTATORS} annotators: {rate([one.step for one in team])}", flush=True)


def invited(owner, size):
    """Each signs in by their link, and makes a token."""
    for _ in range(size):
        link = owner.post("projects/big/members/", name=uuid.uuid4().hex, role="annotator")["link"]
        with httpx2.Client(base_url=f"http://127.0.0.1:{owner.port}", event_hooks={"request": [_with_csrf]}) as browser:
            browser.post(urlsplit(link).path)
            yield Client(owner.port, browser.post("/api/v1/tokens/", json={}).raise_for_status().json()["token"])


def _with_csrf(request):
    request.headers["X-CSRFToken"] = secret = "x" * 32
    cookies = [one for one in request.headers.get("Cookie", "").split("; ") if one.startswith("terrasift_session")]
    request.headers["Cookie"] = "; ".join([*cookies, f"terrasift_csrf={secret}"])


def peer(bench):
    """Label Studio has no page of decisions, and its annotators share one account."""
    where = urlsplit(bench.database(f"peer_{uuid.uuid4().hex}"))
    database = {"NAME": where.path[1:], "USER": where.username, "HOST": where.hostname, "PORT": str(where.port)}
    settings = {"DJANGO_DB": "default", **{f"POSTGRE_{name}": value for name, value in database.items()}}

    with label_studio(bench.peer, **settings) as api:
        project = add_project(api, ({"image": f"/{number}.jpg"} for number in range(MIDDLE)))
        with psycopg.connect(where.geturl(), autocommit=True) as connection:
            connection.execute("ANALYZE")

        def step():
            task = api.get(f"projects/{project}/next/").raise_for_status().json()["id"]
            api.post(f"tasks/{task}/annotations/", json=answer("Yes")).raise_for_status()
            return 1

        print(f"Label Studio, one at a time: {timed(step, ONE_AT_A_TIME, 0):.1f} ms", flush=True)
        print(f"Label Studio, {ANNOTATORS} annotators: {rate([step] * ANNOTATORS)}", flush=True)


def pages(bench):
    for size in (SMALL, LARGE):
        with bench.running(size) as (site, owner):
            annotator = Annotator(owner, new_query(owner), PAGE)
            print(f"Vote and next page, {size:,} items, the first votes: {timed(annotator.step):.1f} ms", flush=True)
            if size == LARGE:
                under_load(site, owner, annotator)


def under_load(site, owner, annotator):
    texts = iter(VALIDATION_TEXTS.values())
    searching = timed(lambda: owner.post("projects/big/search/", text=next(texts), top=100), len(VALIDATION_TEXTS), 0)
    print(f"A search request for a new text: {searching:.0f} ms")

    for size in [*[500] * 20, PAGE]:
        annotator.step(size)
    print(f"  after 10,000 votes: {timed(annotator.step):.1f} ms", flush=True)

    memory = psutil.Process(site.workers["scoring"].pid).memory_info()
    print(f"Scoring worker: {memory.rss / 1e9:.2f} GB, of which {memory.shared / 1e9:.2f} GB are mapped files")

    fresh = Annotator(owner, new_query(owner), PAGE)
    images = write_images(site.folder / uuid.uuid4().hex, map("{}.png".format, range(2000)), first_seed=time.time_ns())
    job = owner.post("projects/big/ingest/", path=str(images))["id"]
    wait_for(lambda: owner.get(f"jobs/{job}/")["stage"] == "Making images searchable", 600)
    print(f"  while an ingest runs: {timed(fresh.step):.1f} ms; the ingest is {owner.get(f'jobs/{job}/')['state']}")
    owner.post(f"jobs/{job}/cancel/")


def searches(bench):
    bench.site(LARGE).run("models", "big")  # which brings a kept database up to date
    subprocess.run([sys.executable, "-m", "benchmarks.large_search", bench.data], env=bench.site(LARGE).env, check=True)


PARTS = {"ingests": ingests, "searches": searches, "decisions": decisions, "peer": peer, "pages": pages}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", choices=list(PARTS), help="by default, all")
    parser.add_argument("--label-studio", type=Path, metavar="PYTHON", help="of an environment that has Label Studio")
    arguments = parser.parse_args()

    with Postgres(arguments.work / "postgres") as postgres, Redis(arguments.work / "redis") as redis:
        for part in arguments.parts or [part for part in PARTS if part != "peer" or arguments.label_studio]:
            PARTS[part](Bench(arguments, postgres, redis))


if __name__ == "__main__":
    main()
