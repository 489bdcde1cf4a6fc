"""Times the dashboard of a synthetic project, in which one item in three has a second vote."""

import argparse

import numpy as np

from benchmarks.made_up import made_up_project, report
from labeling.panels import Panel

PAGE, API = "/projects/big/dashboard/", "/api/v1/projects/big/dashboard/"


def add_query(project, people, number):
    from workbench.search.models import Key

    key = Key.objects.create(project=project, values=b"")
    return project.queries.create(text=f"query {number}", key=key, author=people[0], revision=1)


def add_votes(query, people, items):
    from django.utils import timezone

    from workbench.annotation.models import Assessment, Tally, Task, Vote, Voter
    from workbench.audits.forecasts import stamp_of
    from workbench.audits.models import Forecast

    dice, now, tasks, tallies = np.random.default_rng(query.id), timezone.now(), [], []
    for place, item in enumerate(items):
        says = (dice.random(2 if place % 3 == 0 else 1) < 0.05) ^ (dice.random() > 2 * place / len(items))
        for turn, yes in enumerate(says):
            who = {"person": people[(place + turn) % len(people)], "verdict": "yes" if yes else "no"}
            tasks.append(Task(query=query, item_id=item, lease_ends=now, seq=0, **who))

        outcome = {"match": bool(says[0])} if says[0] == says[-1] else {"disputed": True, "cause": "split"}
        counts = {"yes": says.sum(), "no": (~says).sum(), "answer": says.mean()}
        tallies.append(Tally(query=query, item_id=item, revision=0, **counts, **outcome))

    Tally.objects.bulk_create(tallies)
    Vote.objects.bulk_create(Vote(task=task, verdict=task.verdict, seq=0) for task in Task.objects.bulk_create(tasks))
    Assessment.objects.create(query=query, revision=0, items=len(items), panel=Panel().as_json())
    Forecast.objects.create(query=query, stamp=stamp_of(query), known=1, left={"value": 9, "low": 1, "high": 30})
    Voter.objects.bulk_create(Voter(query=query, person=person, last_seen=now) for person in people)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=50)
    parser.add_argument("--votes", type=int, default=200_000)
    arguments = parser.parse_args()

    with made_up_project(arguments.votes * 3 // 4 // arguments.queries) as (project, clients):
        from django.db.models import F

        admin, people = clients[0], [client.person for client in clients]
        admin.get(PAGE)  # Loads the code.
        for number in range(arguments.queries):
            add_votes(add_query(project, people, number), people, list(project.items.values_list("id", flat=True)))

        def after_votes():
            project.queries.filter(id__in=project.queries.values("id")[:5]).update(revision=F("revision") + 1)
            return admin.get(PAGE)

        report("First visit", lambda: admin.get(PAGE), 1)
        report("Again", lambda: admin.get(PAGE))
        report("After votes in five queries", after_votes)
        report("API", lambda: admin.get(API))
        report("CSV of the queries", lambda: admin.get(f"{API}queries.csv"))


if __name__ == "__main__":
    main()
