"""Times `backup` and `restore` on synthetic votes, beside SQLite's own dump and load of the same database."""

import argparse
import os
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import psutil

from benchmarks.dashboard import add_query, add_votes
from benchmarks.made_up import made_up_project
from tests.installation import PROGRAM

QUERIES = 50


def run(command, file, home):
    started, peak = time.perf_counter(), 0
    environment = {**os.environ, "TERRASIFT_HOME": str(home)}
    with psutil.Popen([*PROGRAM, command, file], env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    assert process.returncode == 0
    print(f"{command}: {time.perf_counter() - started:.1f} s, {peak / 2**20:.0f} MB of memory", flush=True)


def dump_and_load(home):
    started = time.perf_counter()
    with closing(sqlite3.connect(home / "terrasift.sqlite3")) as source:
        script = "\n".join(source.iterdump())
    dumped = time.perf_counter()
    with closing(sqlite3.connect(home / "loaded.sqlite3")) as target:
        target.executescript(script)
    print(f"SQLite's dump: {dumped - started:.1f} s, load: {time.perf_counter() - dumped:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--votes", type=int, default=100_000)
    votes = parser.parse_args().votes

    with made_up_project(votes * 3 // 4 // QUERIES) as (project, clients):
        from django.conf import settings

        people, items = [client.person for client in clients], list(project.items.values_list("id", flat=True))
        for number in range(QUERIES):
            add_votes(add_query(project, people, number), people, items)

        run("backup", settings.HOME / "backup.zip", settings.HOME)
        run("restore", settings.HOME / "backup.zip", settings.HOME / "restored")
        dump_and_load(settings.HOME)


if __name__ == "__main__":
    main()
