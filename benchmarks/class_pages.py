"""The wait between pages of a class set against a single query, through the API, with simulated people on EuroSAT."""

import argparse
import json
import random
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.installation import Installation


class Work:
    """A query or a class set, and what each of its pages cost."""

    def __init__(self, expert, texts, truth, wrong):
        self.truth, self.wrong, self.dice = truth, wrong, random.Random(0)
        self.waits, self.cpu, self.items, self.pages = [], [], [], {}
        if len(texts) == 1:
            made = expert.post("projects/eurosat/queries/", text=next(iter(texts.values())))
            self.route, self.verdicts, self.otherwise = f"queries/{made['id']}", dict.fromkeys(texts, "yes"), "no"
        else:
            made = expert.post("projects/eurosat/class-sets/", texts=list(texts.values()))
            self.verdicts = {label: str(key) for key, label in enumerate(texts, start=1)}
            self.route, self.otherwise = f"class-sets/{made['id']}", "none"

    def verdict(self, task):
        right = self.verdicts.get(self.truth[task["name"]], self.otherwise)
        others = sorted({*self.verdicts.values(), self.otherwise} - {right})
        return self.dice.choice(others) if self.dice.random() < self.wrong else right

    def turn_page(self, person, server):
        tasks = self.pages.get(person, [])
        votes = [{"task": task["id"], "verdict": self.verdict(task), "seq": task["seq"] + 1} for task in tasks]

        started, used = time.perf_counter(), sum(server.cpu_times()[:2])
        person.post(f"{self.route}/votes/", votes=votes)
        self.pages[person] = person.post(f"{self.route}/claim/", count=12)["tasks"]
        self.waits.append(1000 * (time.perf_counter() - started))
        self.cpu.append(1000 * (sum(server.cpu_times()[:2]) - used))
        self.items += [task["item"] for task in tasks]

    def __str__(self):
        median, p95 = statistics.median(self.waits), statistics.quantiles(self.waits, n=20)[-1]
        each = len(self.items) / len(set(self.items))
        return (
            f"median {median:.0f} ms, p95 {p95:.0f} ms, of the server's CPU {statistics.median(self.cpu):.0f} ms; "
            f"{each:.2f} decisions an item"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eurosat", type=Path)
    parser.add_argument("--pages", type=int, default=60)
    parser.add_argument("--people", type=int, default=1)
    parser.add_argument("--wrong", type=float, default=0, help="the share of decisions")
    arguments = parser.parse_args()

    folder = arguments.eurosat.resolve()
    texts = list(json.loads((folder / "queries.json").read_text()).items())
    rows = map(json.loads, (folder / "truth.jsonl").read_text().splitlines())
    truth = {row["file"].removeprefix("images/"): row["label"] for row in rows}

    with tempfile.TemporaryDirectory() as scratch, Installation(scratch) as installation:
        installation.run("ingest", "eurosat", folder / "images", "--vectors", folder / "vectors.npz")
        installation.start()
        people = [installation.client("eurosat", f"person{number}", "expert") for number in range(arguments.people)]
        works = {size: Work(people[0], dict(texts[:size]), truth, arguments.wrong) for size in (1, 3, 9)}

        server = psutil.Process(installation.server.pid)
        for page in range(arguments.pages):
            for work in works.values():
                work.turn_page(people[page % len(people)], server)

    for size, work in works.items():
        print(f"{size} at once: {work}")


if __name__ == "__main__":
    main()
