"""Breaks each part of a team's deployment in turn, while people vote and an ingest runs.

It starts its own PostgreSQL, Redis, web server and workers, and touches nothing else. The images are synthetic.
After each fault every acknowledged vote must be stored once, the jobs must finish, and `verify` must pass.
It needs Linux and root, to mount a disk that it can fill.
"""

import argparse
import errno
import http.client
import os
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg
from PIL import Image

from tests.deployment import Deployment
from tests.installation import wait_for
from tests.services import Postgres, Redis

PEOPLE, PAGE, IMAGES, SECONDS_AWAY, SECONDS_ON_A_PAGE = 3, 4, 1500, 5, 0.3


def patiently(request):
    """As the pages do, it asks again after no reply or a server's error."""
    deadline = time.monotonic() + 180
    while True:
        try:
            return request()
        except (OSError, http.client.HTTPException, AssertionError) as error:
            if time.monotonic() > deadline or (isinstance(error, AssertionError) and error.args[0][0] < 500):
                raise
            time.sleep(0.3)


class Drills:
    def __init__(self, folder, site, postgres, redis):
        self.folder, self.site, self.postgres, self.redis = folder, site, postgres, redis
        self.numbers, self.acknowledged, self.images = count(), {}, 0
        site.run("ingest", "drill", self.new_images())
        self.owner = site.client("drill", "owner", "admin")
        self.people = [site.client("drill", f"person {number}", "annotator") for number in range(PEOPLE)]
        site.start_all(self.owner)
        self.query = self.owner.post("projects/drill/queries/", text="tanks")["id"]

    def run(self, name):
        ended = threading.Event()
        with ThreadPoolExecutor(PEOPLE) as threads:
            voters = [threads.submit(self.vote_until, ended, person) for person in self.people]
            try:
                job = self.owner.post("projects/drill/ingest/", path=str(self.new_images()))["id"]
                wait_for(lambda: self.owner.get(f"jobs/{job}/")["state"] == "running")
                with getattr(self, name)():
                    before = len(self.acknowledged)
                    time.sleep(SECONDS_AWAY)
                    during, back = len(self.acknowledged) - before, time.monotonic()

                wait_for(lambda: len(self.acknowledged) > before + during, 180)
                wait_for(lambda: not patiently(lambda: self.owner.get("status/"))["active"], 300)
            finally:
                ended.set()
            for voter in voters:
                voter.result()

        seconds = time.monotonic() - back
        self.check()
        return f"{during} votes meanwhile, jobs done after {seconds:.0f} s, all {len(self.acknowledged)} votes kept"

    def vote_until(self, ended, person):
        while not ended.wait(SECONDS_ON_A_PAGE):
            tasks = patiently(lambda: person.post(f"queries/{self.query}/claim/", count=PAGE))["tasks"]
            votes = [{"task": task["id"], "verdict": "yes" if task["item"] % 2 else "no"} for task in tasks]
            if votes:
                patiently(lambda votes=votes: person.post(f"queries/{self.query}/votes/", votes=votes))
                self.acknowledged |= {vote["task"]: vote["verdict"] for vote in votes}

    def check(self):
        with psycopg.connect(self.site.env["DATABASE_URL"]) as database:
            stored = database.execute("SELECT task_id, verdict FROM annotation_vote").fetchall()
        assert sorted(stored) == sorted(self.acknowledged.items())
        assert not (failed := self.owner.get("status/")["failed"]), failed
        assert len(self.owner.rows("projects/drill/items/")) == self.images
        assert len(patiently(lambda: self.owner.post("projects/drill/search/", text="tanks", top=9))["results"]) == 9
        self.site.run("verify")

    def new_images(self):
        (folder := self.folder / f"images-{next(self.numbers)}").mkdir()
        for number in range(self.images, self.images + IMAGES):
            Image.frombytes("RGB", (8, 8), os.urandom(192)).save(folder / f"{number}.png")
        self.images += IMAGES
        return folder

    @contextmanager
    def web(self):
        self.site.kill()
        yield
        self.site.start()

    @contextmanager
    def workers(self):
        self.site.kill_worker("scoring")
        self.site.kill_worker("bulk")
        yield
        self.site.start_workers()

    @contextmanager
    def broker(self):
        self.redis.kill()
        yield
        self.redis.start()

    @contextmanager
    def database(self):
        self.postgres.kill()
        yield
        self.postgres.start()

    @contextmanager
    def disk(self):
        """The one that has the database, the storage and every home."""
        ended, filler = threading.Event(), self.folder / "disk/filler"
        with ThreadPoolExecutor(1) as thread:
            fill(filler)
            thread.submit(lambda: [fill(filler) for _ in iter(lambda: ended.wait(0.05), True)])
            try:
                yield
            finally:
                ended.set()
        filler.unlink()
        if self.postgres.process.poll() is not None:  # It stops when it cannot write its log.
            self.postgres.start()

    @contextmanager
    def index(self):
        """In the storage and in every home. The scoring worker starts again, so that it must read it."""
        damaged = wait_for(lambda: list(self.folder.glob("disk/*/*/indexes/*")))
        for file in damaged:
            file.write_bytes(file.read_bytes()[:1000] + os.urandom(1000))
        self.site.kill_worker("scoring")
        self.site.start_worker("scoring", "scoring")
        yield
        wait_for(lambda: set(self.site.storage.glob("indexes/*")) - set(damaged), 300)


DRILLS = ("web", "workers", "broker", "database", "disk", "index")


def fill(path):
    with path.open("ab", buffering=0) as out:
        try:
            while True:
                out.write(bytes(2**20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise


@contextmanager
def small_disk(folder):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=600m", "drill", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drills", nargs="*", choices=DRILLS, help="by default, all")
    parser.add_argument("--encoder", default="", help="a small one makes it quick: python -m tests.tiny_models")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch, small_disk(Path(scratch, "disk")) as disk:
        Path(scratch).chmod(0o755)
        with Postgres(disk / "postgres") as postgres, Redis(disk / "redis") as redis:
            env = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url, "TERRASIFT_EXACT_UP_TO": "1000"}
            site = Deployment(disk / "site", arguments.encoder, **env)
            try:
                drills = Drills(Path(scratch), site, postgres, redis)
                for name in arguments.drills or DRILLS:
                    print(f"{name}: {drills.run(name)}", flush=True)
            except BaseException:
                print(*(f"== {log.name}\n{log.read_text()[-3000:]}" for log in site.folder.glob("*.log")), sep="\n")
                raise
            finally:
                site.stop()


if __name__ == "__main__":
    main()
