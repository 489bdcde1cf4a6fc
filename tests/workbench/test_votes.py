import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connection
from django.utils import timezone

from tests.samples import write_images
from tests.workbench.conftest import ingest, names
from workbench.annotation import verifying
from workbench.annotation.models import Tally, Task, Vote

pytestmark = pytest.mark.storage


def lapse_leases():
    Task.objects.update(lease_ends=timezone.now())


def disputes(expert):
    return expert.read("projects/survey/disputes/")["results"]


def side_by_side(*works):
    def run(work):
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(works)) as threads:
        return list(threads.map(run, works))


def test_a_lone_vote_stands_until_contested_and_an_expert_settles_it(query, annotator, teammate, expert):
    first = annotator.claim(query, 2)
    annotator.vote(query, first, "yes")
    agreed, contested = names(first)
    assert expert.labels(query) == {agreed: (True, "annotator"), contested: (True, "annotator")}

    second = teammate.claim(query, 2)
    teammate.vote(query, second, lambda name: "no" if name == contested else "yes")
    assert expert.labels(query) == {agreed: (True, "consensus")}

    (dispute,) = disputes(expert)
    votes = expert.read(f"disputes/{dispute['id']}/votes/")["votes"]
    assert (dispute["name"], dispute["query"]) == (contested, query)
    assert [(vote["person"], vote["verdict"]) for vote in votes] == [("annotator", "yes"), ("teammate", "no")]

    for _ in range(2):
        expert.call(f"disputes/{dispute['id']}/resolve/", verdict="no")
    assert expert.labels(query)[contested] == (False, "expert")
    assert not disputes(expert)


def test_overlap_asks_exactly_that_many_and_unsure_is_not_one_of_them(archive, expert, annotator, teammate, admin):
    query = expert.new_query(overlap=2)
    (task,) = annotator.claim(query, 1)
    annotator.vote(query, [task], "yes")
    assert not expert.labels(query)

    (second,) = teammate.claim(query, 1)
    assert (second["name"], second["reason"]) == (task["name"], "second_opinion")
    assert task["name"] not in names(expert.claim(query, 60))

    teammate.vote(query, [second], "unsure")
    (third,) = admin.claim(query, 1)
    admin.vote(query, [third], "yes")
    assert expert.labels(query) == {task["name"]: (True, "consensus")}


def test_a_second_opinion_is_blind(query, annotator, teammate):
    annotator.vote(query, annotator.claim(query, 3), "yes")
    annotator.vote(query, annotator.claim(query, 3), "no")

    replies = [teammate.try_post(f"queries/{query}/claim/", count=3), teammate.get(f"/api/v1/queries/{query}/held/")]
    assert all("yes" not in reply.text and "score" not in reply.text for reply in replies)
    progress = teammate.read(f"queries/{query}/progress/")
    assert progress["found"] == progress["dry_run"] == 0
    assert teammate.read(f"queries/{query}/votes/")["results"] == []
    assert "Matches" not in teammate.get("/projects/survey/label/").text


def test_sending_votes_again_changes_nothing(query, annotator):
    tasks = annotator.claim(query)
    annotator.vote(query, tasks + tasks, "yes")
    before = list(Tally.objects.order_by("id").values())

    annotator.vote(query, tasks, "yes")
    assert (Vote.objects.count(), list(Tally.objects.order_by("id").values())) == (12, before)


def test_the_highest_seq_stands_in_any_order_and_every_vote_is_kept(query, annotator, expert):
    orders = list(itertools.permutations([(0, "yes"), (1, "withdrawn"), (2, "no")]))
    for task, order in zip(annotator.claim(query, len(orders)), orders, strict=True):
        for seq, verdict in order:
            annotator.vote(query, [task], verdict, seq=seq)

    assert list(expert.labels(query).values()) == [(False, "annotator")] * 6
    assert Vote.objects.count() == 18


def test_another_verdict_under_the_same_seq_is_kept_and_told_that_it_does_not_stand(query, annotator):
    tasks = annotator.claim(query, 1)
    annotator.vote(query, tasks, "yes")

    assert annotator.vote(query, tasks, "no")["standing"][0]["verdict"] == "yes"
    assert Vote.objects.count() == 2


def test_a_withdrawn_vote_takes_its_label_along_and_the_task_is_held_again(query, annotator, expert):
    tasks = annotator.claim(query, 1)
    annotator.vote(query, tasks, "yes")
    annotator.vote(query, tasks, "withdrawn", seq=5)

    assert not expert.labels(query)
    assert [(task["id"], task["seq"]) for task in annotator.read(f"queries/{query}/held/")["tasks"]] == [
        (tasks[0]["id"], 5)
    ]
    lapse_leases()
    assert [(task["id"], task["seq"]) for task in annotator.claim(query, 1)] == [(tasks[0]["id"], 5)]


def test_a_correction_closes_a_dispute_and_never_unseats_a_ruling(query, annotator, teammate, expert):
    first = annotator.claim(query, 1)
    annotator.vote(query, first, "yes")
    teammate.vote(query, teammate.claim(query, 1), "no")

    [listed] = disputes(expert)
    annotator.vote(query, first, "no", seq=1)
    assert not disputes(expert)

    expert.call(f"disputes/{listed['id']}/resolve/", verdict="yes")
    annotator.vote(query, first, "unsure", seq=2)
    assert list(expert.labels(query).values()) == [(True, "expert")]


def test_a_batch_with_someone_elses_task_stores_nothing(query, annotator, teammate):
    tasks = annotator.claim(query, 1) + teammate.claim(query, 1)
    votes = [{"task": task["id"], "verdict": "yes"} for task in tasks]

    assert annotator.try_post(f"queries/{query}/votes/", votes=votes).status_code == 404
    assert not Vote.objects.exists()


def test_abandoned_work_comes_back_and_a_late_vote_is_kept(query, annotator, teammate, expert):
    abandoned = annotator.claim(query, 60)
    assert teammate.claim(query) == annotator.claim(query) == []

    lapse_leases()
    assert len(teammate.claim(query, 60)) == 60
    annotator.vote(query, abandoned[:1], "yes")
    assert len(expert.labels(query)) == 1


def test_released_work_is_free_at_once_but_only_its_holder_can_release_it(query, annotator, teammate):
    held = [task["id"] for task in annotator.claim(query, 60)]
    teammate.call(f"queries/{query}/release/", tasks=held)
    annotator.call(f"queries/{query}/release/", tasks=held[:3])

    assert len(teammate.claim(query)) == 3


def test_a_constraint_backs_the_claim(query, annotator):
    annotator.claim(query, 1)
    twin = Task.objects.get()
    twin.pk = None
    with pytest.raises(IntegrityError):
        twin.save()


def test_a_team_at_once_during_an_ingest_gives_each_item_exactly_its_overlap(project, archive, expert, join, tmp_path):
    query = expert.new_query(overlap=2)
    team = [join(f"person {number}", "annotator") for number in range(6)]
    more = write_images(tmp_path / "more", [f"more-{number}.png" for number in range(60)], first_seed=100)

    def work(person):
        dice = random.Random(person.person.name)
        while tasks := person.claim(query, dice.randint(1, 7)):
            person.vote(query, tasks, lambda name: dice.choice(["yes", "yes", "no"]))

    everyone = [lambda person=person: work(person) for person in team]
    side_by_side(lambda: ingest(project, more), *everyone)
    side_by_side(*everyone)

    tallies = list(Tally.objects.values_list("yes", "no"))
    assert [yes + no for yes, no in tallies] == [2] * 120
    assert len(disputes(expert)) == tallies.count((1, 1)) > 0
    assert not list(verifying.faults(project))


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_claims_votes_lapses_and_rulings_leaves_all_in_step(seed, project, archive, expert, join):
    dice = random.Random(seed)
    query = expert.new_query(overlap=[None, 2, 3][seed])
    tasks = {join(f"person {number}", "annotator"): [] for number in range(3)}

    for _ in range(60):
        person = dice.choice(list(tasks))
        voted = {row["task"] for row in person.read(f"queries/{query}/votes/")["results"]}
        new = person.claim(query, 2)
        assert not voted & {task["id"] for task in new}

        tasks[person] += new
        verdict = dice.choice(["yes", "no", "unsure", "withdrawn"])
        person.vote(query, dice.choices(tasks[person], k=3), verdict, seq=dice.randrange(4))
        if dice.random() < 0.1:
            lapse_leases()
            expert.call(f"queries/{query}/rulings/", item=dice.choice(tasks[person])["item"], verdict="no")

    assert not list(verifying.faults(project))
