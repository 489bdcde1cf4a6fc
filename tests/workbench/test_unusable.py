import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from tests.workbench.conftest import names
from workbench.annotation.claims import lease_end
from workbench.annotation.models import Query, Tally, Task
from workbench.annotation.verifying import faults
from workbench.annotation.votes import Ballot, cast_votes
from workbench.catalog.models import Item, VectorSet
from workbench.review.unusable import restore

pytestmark = pytest.mark.storage


def lend(query, item, actor):
    return Task.objects.create(query_id=query, item=item, person=actor.person, lease_ends=lease_end())


def say(task, verdict, seq=0):
    cast_votes(query=Query.objects.get(id=task.query_id), person=task.person, ballots=[Ballot(task.id, verdict, seq)])


def flagged():
    return set(Item.objects.filter(unusable=True).values_list("id", flat=True))


def revisions():
    return VectorSet.objects.values_list("revision", "vacancy_revision").get()


def test_unusable_counts_for_neither_side_asks_nobody_else_and_can_be_undone(query, annotator, teammate, expert):
    (task,), before = annotator.claim(query, 1), revisions()
    for _ in range(2):
        annotator.vote(query, [task], "unusable")

    assert flagged() == {task["item"]} and revisions() == (before[0] + 1, before[1])
    assert Tally.objects.values_list("yes", "no", "match", "missing").get() == (0, 0, None, 0)
    assert annotator.read(f"queries/{query}/progress/")["dry_run"] == 0
    for one in (query, expert.new_query("roofs")):
        assert task["name"] not in names(teammate.claim(one, 60))

    annotator.vote(query, [task], "withdrawn", seq=1)
    assert not flagged() and revisions() == (before[0] + 2, before[1])


def test_an_expert_sees_who_said_so_and_restores_it_for_good(project, query, annotator, teammate, expert):
    item, labelled = project.items.first(), expert.new_query("roofs")
    say(lend(labelled, item, teammate), "yes")
    say(lend(query, item, annotator), "unusable")

    (row,) = expert.read("projects/survey/unusable/")["results"]
    assert (row["item"], row["votes"]) == (item.id, [{"person": "annotator", "query": query, "query_text": "tanks"}])
    assert "annotator, in “tanks”" in expert.get("/projects/survey/review/unusable/").text
    assert expert.labels(labelled) == {item.name: (True, "annotator")}

    for _ in range(2):
        expert.call(f"items/{item.id}/restore/")
    (again,) = teammate.claim(query, 1)
    teammate.vote(query, [again], "unusable")
    assert again["item"] == item.id and not flagged() and not list(faults(project))


def test_an_item_is_out_exactly_while_such_a_vote_stands(project, query, annotator, teammate, expert):
    dice, items, queries = random.Random(0), list(project.items.all()[:3]), (query, expert.new_query("roofs"))
    tasks = [lend(one, item, actor) for one in queries for item in items for actor in (annotator, teammate)]

    for _ in range(80):
        say(dice.choice(tasks), dice.choice(["unusable", "withdrawn", "yes", "no"]), dice.randrange(30))
        assert flagged() == set(Task.objects.filter(verdict="unusable").values_list("item_id", flat=True))
    assert not list(faults(project))

    Item.objects.filter(id=items[0].id).update(unusable=items[0].id not in flagged())
    assert list(faults(project)) == [f"Whether item {items[0].id} is unusable does not follow from its votes."]


def test_votes_in_two_queries_and_a_restoring_at_once_leave_the_flag_right(project, query, annotator, expert):
    other, together = expert.new_query("roofs"), threading.Barrier(2)

    def run(work):
        try:
            together.wait()
            work()
        finally:
            connection.close()

    def race(item):
        first, second = lend(query, item, annotator), lend(other, item, annotator)
        say(first, "unusable")
        for works, expected in (
            ([lambda: say(first, "no", 1), lambda: say(second, "unusable")], {item.id}),
            ([lambda: say(first, "unusable", 2), lambda: restore(item=item, expert=expert.person)], set()),
        ):
            list(threads.map(run, works))
            assert flagged() == expected

    with ThreadPoolExecutor(2) as threads:
        for item in project.items.all()[:8]:
            race(item)
    assert not list(faults(project))
