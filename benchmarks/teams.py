"""Simulated teams label real imagery through the API of a real server.

cost: nine people whose errors run from 3% to 20% and one who guesses, with adaptive consensus and with three votes
an item. The expert is always right, and a ruling costs five votes.
noisy: wrong images seen before 95% of each query's matches have their label, by one faultless annotator and by two
who are each wrong one time in ten.
"""

import argparse
import json
import math
import random
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.wasted_views import CAPTION_WORDS, VALIDATION_TEXTS
from tests.installation import Installation

PAGE, RULING = 12, 5
ERRORS = [*np.linspace(0.03, 0.2, 9), 0.5]


class Team:
    def __init__(self, installation, project, data, errors):
        installation.run("ingest", project, data / "images", "--vectors", data / "vectors.npz")
        self.project, self.expert = project, installation.client(project, "expert", "admin")
        self.people = [(installation.client(project, f"p{n}", "annotator"), one) for n, one in enumerate(errors)]
        self.dice, self.waits = random.Random(0), []

    def begin(self, text, matches, **options):
        self.query = self.expert.post(f"projects/{self.project}/queries/", text=text, **options)["id"]
        self.matches, self.views, self.rulings = matches, Counter(), 0

    def round(self, most_items=math.inf):
        """Each person does a page. Past `most_items` they give new items back. Returns how many votes were cast."""
        cast = 0
        for person, error in self.dice.sample(self.people, len(self.people)):
            started = time.perf_counter()
            tasks = person.post(f"queries/{self.query}/claim/", count=PAGE)["tasks"]
            taken = [task for task in tasks if task["name"] in self.views or len(self.views) < most_items]
            says = [(task["name"] in self.matches) != (self.dice.random() < error) for task in taken]

            votes = [
                {"task": task["id"], "verdict": "yes" if say else "no"} for task, say in zip(taken, says, strict=True)
            ]
            person.post(f"queries/{self.query}/votes/", votes=votes)
            self.waits.append(1000 * (time.perf_counter() - started))
            if len(taken) < len(tasks):
                person.post(f"queries/{self.query}/release/", tasks=[task["id"] for task in tasks])
            self.views.update(task["name"] for task in taken)
            cast += len(taken)
        return cast

    def rule(self):
        for row in self.expert.rows(f"projects/{self.project}/disputes/"):
            if row["query"] == self.query:
                verdict = "yes" if row["name"] in self.matches else "no"
                self.expert.post(f"disputes/{row['id']}/resolve/", verdict=verdict)
                self.rulings += 1

    def labels(self):
        return {row["name"]: row["match"] for row in self.expert.rows(f"queries/{self.query}/labels/")}


def queries_of(data, kind):
    """Texts with the names of their matches."""
    rows = [json.loads(line) for line in (data / "truth.jsonl").read_text().splitlines()]
    if kind == "objects":
        images = json.loads((data / "captions.json").read_text())["images"]
        words = {row["filename"]: {word for one in row["sentences"] for word in one["tokens"]} for row in images}
        return {text: {name for name in words if word in words[name]} for word, text in CAPTION_WORDS.items()}

    texts = VALIDATION_TEXTS if kind == "validation" else json.loads((data / "queries.json").read_text())
    return {text: {Path(row["file"]).name for row in rows if row["label"] == label} for label, text in texts.items()}


def cost(installation, data, queries):
    for overlap in (None, 3):
        team, total = Team(installation, f"overlap-{overlap}", data, ERRORS), Counter()
        for text, matches in queries.items():
            team.begin(text, matches, overlap=overlap)
            while team.round(most_items=max(240, 1.5 * len(matches))):
                team.rule()

            labels = team.labels()
            wrong = sum(labels.get(name) != (name in matches) for name in team.views)
            total.update(items=len(team.views), votes=team.views.total(), rulings=team.rulings, wrong=wrong)

        votes, rulings, wrong = (total[name] / total["items"] for name in ("votes", "rulings", "wrong"))
        print(f"overlap {overlap}: {total['items']} items, cost {votes + RULING * rulings:.2f}", end=" ")
        print(f"({votes:.2f} votes, {rulings:.1%} ruled), wrong or unlabelled {wrong:.2%}; {waits(team)}", flush=True)
        print("  ", *(described(row) for row in team.expert.rows(f"projects/{team.project}/annotators/")))


def noisy(installation, data, queries):
    for errors in ([0], [0.1, 0.1]):
        team, total = Team(installation, f"team-of-{len(errors)}", data, errors), Counter()
        for text, matches in queries.items():
            team.begin(text, matches)
            labels = {}
            while sum(labels.get(name, False) for name in matches) < 0.95 * len(matches) and team.round():
                team.rule()
                labels = team.labels() if len(matches & set(team.views)) >= 0.95 * len(matches) else {}

            others = [views for name, views in team.views.items() if name not in matches]
            total.update(wrong_images=len(others), views_of_them=sum(others), votes=team.views.total())
            total.update(rulings=team.rulings, false_matches=sum(labels[name] for name in set(labels) - matches))
        print(f"errors {errors}: {dict(total)}; {waits(team)}", flush=True)


def waits(team):
    return f"a page in {statistics.median(team.waits):.0f} ms, p95 {statistics.quantiles(team.waits, n=20)[-1]:.0f}"


def described(record):
    return f"{record['name']} {record['standing']} {(record['accuracy'] or {'value': math.nan})['value']:.2f};"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cost", "noisy"])
    parser.add_argument("data", type=Path, help="eurosat/ or rsicd/")
    tuning = "validation and objects are rsicd's, and the ones to tune on"
    parser.add_argument("--queries", choices=["test", "validation", "objects"], default="test", help=tuning)
    parser.add_argument("--first", type=int, help="only this many queries")
    arguments = parser.parse_args()

    queries = dict(list(queries_of(arguments.data, arguments.queries).items())[: arguments.first])
    with tempfile.TemporaryDirectory() as scratch, Installation(scratch) as installation:
        installation.start()
        {"cost": cost, "noisy": noisy}[arguments.what](installation, arguments.data.resolve(), queries)
        installation.run("verify")
        assert "Traceback" not in installation.log.read_text(), installation.log.read_text()


if __name__ == "__main__":
    main()
