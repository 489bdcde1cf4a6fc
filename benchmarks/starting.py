"""Times the list of queries, Start and a recheck in a synthetic project.

One person has labelled all but its last thousand items, which is the longest way to one that nobody has seen.
"""

import argparse
import time

from benchmarks.made_up import made_up_project, report

START = "/api/v1/projects/big/start/"


def add_query(project, author):
    from workbench.search.models import Key

    return project.queries.create(text="tanks", key=Key.objects.create(project=project), author=author, revision=1)


def label(query, person, items):
    """As a lone worker leaves them: each label waits for a second opinion, which this person cannot give."""
    from django.utils import timezone

    from workbench.annotation.models import Tally, Task

    now, tasks, tallies = timezone.now(), [], []
    for item in items:
        yes = item % 4 == 0
        tasks.append(Task(query=query, item_id=item, person=person, lease_ends=now, verdict="yes" if yes else "no"))
        tallies.append(
            Tally(query=query, item_id=item, revision=1, yes=yes, no=not yes, match=yes, answer=yes, missing=1)
        )

    Task.objects.bulk_create(tasks)
    Tally.objects.bulk_create(tallies)
    query.voters.create(person=person, last_seen=now, waiting_from=2)


def time_recheck(query, author):
    from workbench.assigning.controls import changing
    from workbench.assigning.rechecking import recheck_step, replace_query, start_recheck
    from workbench.jobs.progress import Progress
    from workbench.search.models import Key

    started = time.process_time()
    with changing(query) as piece:
        new = replace_query(query, piece, author=author, text="white tanks", key=Key(project=query.project))
    start_recheck(new)
    print(f"Recheck, less its key and pool: {1000 * (time.process_time() - started):.0f} ms of processor")

    while not recheck_step(query.project.jobs.get(), Progress()):
        pass
    print(f"With its job, {new.tallies.count():,} queued: {time.process_time() - started:.1f} s of processor")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=50)
    parser.add_argument("--labels", type=int, default=100_000, help="all in the first query")
    arguments = parser.parse_args()

    with made_up_project(arguments.labels + 1000) as (project, (admin, worker, *_)):
        query, *_ = (add_query(project, admin.person) for _ in range(arguments.queries))
        label(query, worker.person, project.items.order_by("id").values_list("id", flat=True)[: arguments.labels])

        report("List of queries", lambda: admin.get("/projects/big/label/"))
        report("Overview", lambda: admin.get(f"/queries/{query.id}/overview/"))
        report("Start", lambda: worker.get(START))
        report("Between pages", lambda: worker.get(START, {"query": query.id}))
        time_recheck(query, admin.person)


if __name__ == "__main__":
    main()
