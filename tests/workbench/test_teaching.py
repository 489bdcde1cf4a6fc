import json
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
import shapely
from django.core.management import call_command
from django.db import connection

from tests.samples import clustered_archive
from tests.workbench.conftest import ingest, names, run_jobs
from workbench.annotation.models import ClassSet, Query
from workbench.jobs.progress import Stopped
from workbench.paging import Cursor
from workbench.projects.models import Change
from workbench.search.models import KeyedItem
from workbench.teaching import refreshing
from workbench.teaching.lookup import archive_scores, bring_up_to_date, model_labels
from workbench.teaching.models import ModelLabel
from workbench.teaching.rounds import round_needed, round_of, work_through


def kind(number):
    return lambda name: "yes" if name.startswith(f"{number}-") else "no"


def teach(person, query, sought=0, pages=2):
    tasks = []
    for _ in range(pages):
        page = person.claim(query)
        person.vote(query, page, kind(sought))
        tasks += page
    return tasks


def by_model(labels):
    return {name: match for name, (match, source) in labels.items() if source == "model"}


@pytest.fixture
def taught(archive, expert, annotator):
    """A query for the first of five kinds, with 24 of its 60 items answered."""
    query = expert.new_query(goal="teach", overlap=1)
    teach(annotator, query)
    return query


def test_the_model_labels_the_rest_as_soon_as_it_is_read(taught, expert, monkeypatch):
    monkeypatch.setattr(Cursor, "page_size", 7)
    rows, address = [], f"queries/{taught}/labels/"
    while address:
        page = expert.read(address)
        rows, address = rows + page["results"], page["next"] and page["next"].partition("/api/v1/")[2]

    assert len(set(names(rows))) == len(rows) == 60
    assert [row["source"] for row in rows].count("model") == 36
    assert all(row["match"] is row["name"].startswith("0-") for row in rows)


@pytest.mark.parametrize(("goal", "pool_size"), [("teach", 8192), ("find", 40)])
def test_every_item_has_a_score_for_either_goal(goal, pool_size, archive, project, expert, settings):
    settings.POOL_SIZE = pool_size
    query = expert.new_query(goal=goal)
    assert len(archive_scores(Query.objects.get(id=query))[0]) == 60
    teach(expert, query, pages=3)

    items, scores = archive_scores(Query.objects.get(id=query))
    ids, item_names = zip(*project.items.order_by("id").values_list("id", "name"), strict=True)
    is_match = np.char.startswith(item_names, "0-")
    assert tuple(items) == ids
    assert scores[is_match].min() > scores[~is_match].max()


def test_labels_wait_for_both_answers_and_then_follow_every_vote(archive, expert):
    query = expert.new_query(goal="teach")
    tasks = expert.claim(query, 30)
    assert {task["reason"] for task in tasks} == {"hard"}
    expert.vote(query, tasks, "no")
    assert not by_model(expert.labels(query))
    assert not expert.read(f"queries/{query}/teaching/")["has_learned"]

    for seq, sought in enumerate([int(tasks[0]["name"][0]), (int(tasks[0]["name"][0]) + 1) % 5], start=1):
        expert.vote(query, tasks, kind(sought), seq=seq)
        assert round_of(query).number == seq, "Voting does none of the work"
        labels = by_model(expert.labels(query))
        assert len(labels) == 30
        assert all(match is name.startswith(f"{sought}-") for name, match in labels.items())

    expert.vote(query, tasks, "withdrawn", seq=3)
    assert expert.labels(query) == {}


def test_what_people_have_in_hand_is_never_the_models_however_old_its_labels(archive, expert, annotator, teammate):
    query = expert.new_query(goal="teach", overlap=2)
    teach(annotator, query)
    teach(teammate, query)
    before, keyed = by_model(expert.labels(query)), KeyedItem.objects.count()
    assert (len(before), keyed) == (36, 24)

    agreed, split, lone, unusable, unsure = tasks = annotator.claim(query, 5)
    verdicts = {unusable["name"]: "unusable", unsure["name"]: "unsure"}
    annotator.vote(query, tasks, lambda name: verdicts.get(name, "yes"))
    second = [task for task in teammate.claim(query, 5) if task["name"] in names([agreed, split])]
    teammate.vote(query, second, lambda name: "yes" if name == agreed["name"] else "no")

    left = set(before) - set(names([agreed, split, lone, unusable]))
    assert set(model_labels(Query.objects.get(id=query)).values_list("item__name", flat=True)) == left
    assert set(by_model(expert.labels(query))) == left
    assert expert.labels(query)[agreed["name"]] == (True, "consensus")


def test_the_goal_can_be_switched_and_the_model_says_when_it_has_settled(taught, expert, annotator):
    def switch(goal, person=expert):
        return person.patch(f"/api/v1/queries/{taught}/teaching/", {"goal": goal}, "application/json")

    assert (switch("find", annotator).status_code, switch("guess").status_code) == (403, 400)
    assert switch("find").json()["labels"] == 0
    assert not by_model(expert.labels(taught))

    outcome = switch("teach").json()
    assert (outcome["labels"], outcome["has_settled"]) == (36, False)
    assert "Let the model finish" in Change.objects.latest("id").pattern

    teach(annotator, taught)
    assert "It has settled" in expert.get(f"/queries/{taught}/teaching/").text


def test_odd_input_is_refused_and_filters_that_keep_nothing_do_no_harm(taught, expert):
    cursor = b64encode(b"p=" + b"9" * 30).decode()
    assert expert.get(f"/api/v1/queries/{taught}/labels/", {"cursor": cursor}).status_code in (200, 400)
    assert expert.get(f"/queries/{taught}/model-labels/?page=x&show=y").text.count("Model: ") == 36
    for item, verdict, status in ((10**6, "yes", 404), (1, "withdrawn", 400)):
        reply = expert.post(f"/queries/{taught}/model-labels/correct/", {"item": item, "verdict": verdict})
        assert reply.status_code == status

    for goal in Query.Goal:
        empty = expert.new_query(goal=goal, filters={"region": shapely.box(0, 0, 1, 1).__geo_interface__})
        assert (expert.claim(empty), expert.labels(empty)) == ([], {})
        assert [len(values) for values in archive_scores(Query.objects.get(id=empty))] == [0, 0]


def test_in_a_class_set_the_model_gives_an_item_one_class_at_most(taught, project, expert, annotator):
    twin = expert.new_query("silos", goal="teach", overlap=1)
    teach(annotator, twin, pages=1)
    Query.objects.update(class_set=ClassSet.objects.create(project=project, name="Stores"))

    first, second = expert.labels(taught), expert.labels(twin)
    for name in (name for name in first if name.startswith("0-")):
        said = [first[name], second[name]]
        assert [match for match, _ in said].count(True) == max(1, said.count((True, "annotator")))
    assert ModelLabel.objects.filter(says_yes=True).count() == 24


def test_a_larger_archive_is_labelled_by_a_job_in_steps(archive, project, expert, settings, tmp_path, tiny_model):
    settings.POOL_SIZE = 40
    query = expert.new_query(goal="teach")
    teach(expert, query, pages=3)
    assert len(by_model(expert.labels(query))) == 24

    # A round is cut short after its first part, and the archive grows meanwhile.
    expert.call(f"queries/{query}/rulings/", item=project.items.get(name="0-0.png").id, verdict="yes")
    with pytest.raises(Stopped):
        work_through(query, round_needed(query), Mock(report=Mock(side_effect=[None, Stopped])))
    ingest(project, *clustered_archive(tmp_path / "more", 130, tiny_model))

    assert not expert.read(f"queries/{query}/labels/")["is_current"]
    assert "<progress" in expert.get(f"/queries/{query}/teaching/").text
    run_jobs()

    labels = expert.labels(query)
    assert expert.read(f"queries/{query}/teaching/")["is_current"]
    assert round_of(query).parts > refreshing.PARTS_AT_ONCE
    assert len(labels) == project.items.count() == 190
    assert np.mean([match is name.split("/")[-1].startswith("0-") for name, (match, _) in labels.items()]) > 0.97


@pytest.mark.storage
def test_readers_who_come_at_once_all_get_whole_labels(taught):
    def read(_):
        try:
            query = Query.objects.get(id=taught)
            return bring_up_to_date(query), model_labels(query).count()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as readers:
        assert set(readers.map(read, range(4))) == {(True, 36)}
    assert round_of(taught).number == 1


def test_exports_have_the_models_labels_only_when_asked_and_no_replaced_query(taught, admin, tmp_path):
    def exported(*options):
        call_command("export", "survey", "--out", str(tmp_path), *options)
        rows = [json.loads(line) for line in (tmp_path / "labels.jsonl").read_text().splitlines()]
        return {row["name"]: (row["match"], row["source"]) for row in rows}

    everything = exported("--model-labels")
    assert "with the model" in Change.objects.latest("id").pattern
    assert (len(everything), everything) == (60, admin.labels(taught))
    assert exported().keys() == everything.keys() - by_model(everything).keys()

    asked = [admin.call("projects/survey/exports/", **more)["id"] for more in ({}, {"model_labels": True})]
    run_jobs()
    assert [admin.read(f"exports/{export}/")["labels"] for export in asked] == [24, 60]

    Query.objects.filter(id=taught).update(replaced_by=admin.new_query("silos"))
    assert exported("--model-labels") == {}
