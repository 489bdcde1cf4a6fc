"""Times `backup` and `restore` on synthetic votes, beside SQLite's own dump and load of the same database."""

import argparse
import sqlite3
import time
from contextlib import closing

from benchmarks.dashboard import add_query, add_votes
from benchmarks.made_up import made_up_project, run_command

QUERIES = 50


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

        run_command("backup", settings.HOME, "backup", settings.HOME / "backup.zip")
        run_command("restore", settings.HOME / "restored", "restore", settings.HOME / "backup.zip")
        dump_and_load(settings.HOME)


if __name__ == "__main__":
    main()
