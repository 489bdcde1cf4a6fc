import random
from datetime import timedelta

import pytest
from django.db.models import F

from tests.samples import clustered_archive
from tests.workbench.conftest import finish_refreshes, ingest, names, run_jobs
from workbench.annotation import setting_aside, verifying
from workbench.annotation.models import Tally, Task, Voter


def is_match(name):
    return name.startswith(("0-", "1-"))


def work(person, query, *, wrong=0.0, count=12):
    dice = random.Random(f"{person.person.name} {Task.objects.count()}")
    tasks = person.claim(query, count)
    finish_refreshes()
    person.vote(query, tasks, lambda name: "yes" if is_match(name) != (dice.random() < wrong) else "no")
    return tasks


def disputes(expert):
    return {row["name"]: row["id"] for row in expert.read("projects/survey/disputes/")["results"]}


def set_aside(admin, person, is_set_aside=True):
    url = f"/api/v1/projects/survey/annotators/{person.person.id}/"
    return admin.patch(url, {"is_set_aside": is_set_aside}, "application/json").json()["labels_follow"]


def test_a_contrary_annotator_is_found_and_spoils_nothing(project, tmp_path, tiny_model, expert, join):
    ingest(project, *clustered_archive(tmp_path, 240, tiny_model))
    query = expert.new_query()
    team = {join(name, "annotator"): wrong for name, wrong in {"contrary": 1, "a": 0, "b": 0, "c": 0}.items()}
    while sum(len(work(person, query, wrong=wrong)) for person, wrong in team.items()):
        pass

    labels = expert.labels(query)
    assert len(labels) > 230 and all(match == is_match(name) for name, (match, _) in labels.items())
    taught = Tally.objects.filter(answer__isnull=False).values_list("item__name", "answer")
    assert all(answer == is_match(name) for name, answer in taught)
    assert Task.objects.exclude(person__name="contrary").count() < 1.5 * 240

    standings = {row["name"]: row["standing"] for row in expert.read("projects/survey/annotators/")["results"]}
    assert standings == {"a": "good", "b": "good", "c": "good", "contrary": "distrusted"}
    assert not list(verifying.faults(project))


def test_a_tie_waits_for_a_third_person_while_one_is_at_work(query, annotator, teammate, admin, expert):
    admin.claim(query, 1)
    first = annotator.claim(query, 1)
    annotator.vote(query, first, "yes")
    teammate.vote(query, teammate.claim(query, 1), "no")
    assert not disputes(expert) and not expert.labels(query)

    Voter.objects.update(last_seen=F("last_seen") - timedelta(hours=1))
    assert list(disputes(expert)) == names(first) == names(admin.claim(query, 1))


def test_two_people_who_cannot_tell_make_a_dispute(query, annotator, teammate, expert):
    for person in (annotator, teammate):
        tasks = person.claim(query, 1)
        person.vote(query, tasks, "unsure")

    assert list(disputes(expert)) == names(tasks) != names(expert.claim(query, 1))


def test_rulings_come_back_as_hidden_gold_but_not_to_someone_alone(project, query, annotator, teammate, expert):
    ruled = list(project.items.order_by("id")[:20])
    for item in ruled:
        expert.call(f"queries/{query}/rulings/", item=item.id, verdict="yes")
    ruled_names = {item.name for item in ruled}

    alone = annotator.claim(query, 60)
    assert len(alone) == 40 and not ruled_names & set(names(alone))
    annotator.call(f"queries/{query}/release/", tasks=[task["id"] for task in alone])

    tasks = teammate.claim(query, 60)
    gold = [task for task in tasks if task["name"] in ruled_names]
    assert gold and {task["reason"] for task in gold} == {"second_opinion"}
    teammate.vote(query, gold, "no")
    assert set(expert.labels(query).values()) == {(True, "expert")}


def test_an_expert_who_corrects_only_mistakes_does_not_condemn_their_author(query, annotator, teammate, expert):
    tasks = annotator.claim(query, 50)
    annotator.vote(query, tasks, "yes")
    for task in tasks[:20]:
        expert.call(f"queries/{query}/rulings/", item=task["item"], verdict="no")

    teammate.claim(query, 1)
    finish_refreshes()
    assert len(expert.labels(query)) == 50


def test_an_item_that_comes_back_into_use_is_offered_again(archive, query, annotator, teammate, expert):
    other = expert.new_query("ships")
    (task,) = annotator.claim(query, 1)
    annotator.vote(query, [task], "yes")
    marked = [one for one in annotator.claim(other, 60) if one["item"] == task["item"]]

    annotator.vote(other, marked, "unusable")
    assert names(teammate.claim(query, 1)) != [task["name"]]
    annotator.vote(other, marked, "withdrawn", seq=1)
    assert names(teammate.claim(query, 1)) == [task["name"]]


@pytest.mark.storage
def test_setting_votes_aside_and_undoing_it(project, query, annotator, teammate, admin, monkeypatch):
    tasks = annotator.claim(query, 5)
    annotator.vote(query, tasks[:4], "yes")
    annotator.vote(query, tasks[4:], "unusable")
    teammate.vote(query, teammate.claim(query, 2), lambda name: "yes" if name == tasks[0]["name"] else "no")
    before = admin.labels(query)

    assert set_aside(admin, annotator)
    assert admin.labels(query) == {tasks[0]["name"]: (True, "annotator"), tasks[1]["name"]: (False, "annotator")}
    assert not project.items.filter(unusable=True) and not disputes(admin)
    assert set(names(teammate.claim(query, 3))) == set(names(tasks[2:]))

    late = annotator.claim(query, 1)
    annotator.vote(query, late, "no")
    assert late[0]["name"] not in admin.labels(query)

    monkeypatch.setattr(setting_aside, "VOTES_AT_ONCE", 1)
    monkeypatch.setattr(setting_aside, "BATCHES_AT_ONCE", 2)
    assert not set_aside(admin, annotator, False)
    assert not list(verifying.faults(project))

    run_jobs()
    assert admin.labels(query) == {**before, late[0]["name"]: (False, "annotator")}
    assert project.items.filter(unusable=True).count() == 1


def records(expert):
    finish_refreshes()
    return {row["name"]: row for row in expert.read("projects/survey/annotators/")["results"]}


def test_rulings_settle_the_disputes_of_two_who_always_differ_and_have_gone_home(query, annotator, teammate, expert):
    work(annotator, query, wrong=1, count=48)
    for _ in range(4):
        work(teammate, query)
    listed = disputes(expert)
    assert "good" not in {row["standing"] for row in records(expert).values()}

    for name in sorted(listed, key=lambda name: name[2:])[:20]:
        expert.call(f"disputes/{listed[name]}/resolve/", verdict="yes" if is_match(name) else "no")
    disputes(expert)
    assert records(expert)["annotator"]["standing"] == "distrusted"
    assert not disputes(expert) and all(match == is_match(name) for name, (match, _) in expert.labels(query).items())


@pytest.mark.storage
def test_a_vote_changed_after_a_ruling_does_not_polish_a_record(query, annotator, teammate, expert):
    tasks = work(annotator, query, wrong=1, count=20)
    work(teammate, query, count=20)
    for name, dispute in disputes(expert).items():
        expert.call(f"disputes/{dispute}/resolve/", verdict="yes" if is_match(name) else "no")

    annotator.vote(query, tasks, "withdrawn", seq=1)
    annotator.vote(query, tasks, lambda name: "yes" if is_match(name) else "no", seq=2)
    annotator.claim(query, 1)
    assert records(expert)["annotator"]["standing"] == "distrusted"
