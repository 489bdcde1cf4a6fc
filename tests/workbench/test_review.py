"""Disputes beyond split votes, rulings, guideline examples and flags."""

import json
from datetime import timedelta

import numpy as np
import pytest
from django.core.management import call_command
from django.utils import timezone

from labeling.sampling import Reason
from tests.samples import clusters, write_images
from tests.workbench.conftest import finish_refreshes, ingest
from tests.workbench.test_context import box, file_table, upload
from workbench.annotation.locks import locked
from workbench.annotation.models import ClassSet, Query, Task, Voter
from workbench.annotation.tallies import ask_for_votes
from workbench.catalog.models import Item
from workbench.review import doubting, scanning
from workbench.review.models import Ruling, Scan


def truth(name):
    return "yes" if name.startswith("0-") else "no"


def but(*wrong):
    return lambda name: {"yes": "no", "no": "yes"}[truth(name)] if name in wrong else truth(name)


def label_all(actor, query, verdict=truth):
    tasks = actor.claim(query, 100)
    actor.vote(query, tasks, verdict)
    finish_refreshes()
    return {task["name"]: task for task in tasks}


def disputes(expert):
    return {row["name"]: row for row in expert.read("projects/survey/disputes/")["results"]}


def causes(expert):
    return {name: row["cause"] for name, row in disputes(expert).items()}


def item(name):
    return Item.objects.get(name=name).id


def rule(expert, query, name, verdict, **more):
    return expert.call(f"queries/{query}/rulings/", item=item(name), verdict=verdict, **more)


def against(actor):
    return actor.read("projects/survey/rulings-against-me/")["results"]


@pytest.fixture
def copy(archive, project, tmp_path, tiny_model):
    """A near copy of 0-0.png."""
    vectors = clusters(60)[0][:1] + 0.004
    np.savez(tmp_path / "copy.npz", files=["0-copy.png"], vectors=vectors, model=str(tiny_model))
    ingest(project, write_images(tmp_path / "more", ["0-copy.png"], first_seed=99), tmp_path / "copy.npz")
    return "0-copy.png"


@pytest.fixture
def classes(archive, project, expert):
    ids = [expert.new_query(text, overlap=2) for text in ("mild", "severe", "healthy")]
    Query.objects.update(class_set=ClassSet.objects.create(project=project, name="blight"))
    return ids


def test_a_doubted_label_stands_and_is_in_dispute_until_its_grounds_are_gone(query, annotator, expert):
    tasks = label_all(annotator, query, but("0-5.png", "1-6.png"))
    assert causes(expert) == {"0-5.png": "learner", "1-6.png": "learner"}
    assert disputes(expert)["0-5.png"]["why"] == "The images most like it have the opposite label."
    assert expert.labels(query)["0-5.png"] == (False, "annotator")

    annotator.vote(query, [tasks["0-5.png"]], "yes", seq=1)
    assert causes(expert) == {"1-6.png": "learner"}
    expert.call(f"disputes/{disputes(expert)['1-6.png']['id']}/resolve/", verdict="yes")
    assert not disputes(expert)
    call_command("verify")


def test_a_doubt_waits_for_a_teammate_who_is_at_work(query, annotator, teammate, expert):
    label_all(annotator, query, but("0-5.png"))
    found = Query.objects.get()
    with locked(found):
        ask_for_votes(found, {item("0-5.png"): 2}, reason=Reason.SECOND_OPINION)
    teammate.claim(query, 1)
    assert not disputes(expert)

    Voter.objects.update(last_seen=timezone.now() - timedelta(days=1))
    assert causes(expert) == {"0-5.png": "learner"}


def test_twins_take_one_ruling_unless_it_upholds_the_odd_label(copy, expert, annotator):
    query, fixed = expert.new_query(), expert.new_query("fixed", overlap=1)
    for one in (query, fixed):
        label_all(annotator, one, but(copy))

    (dispute,) = expert.read("projects/survey/disputes/")["results"]
    assert (dispute["query"], dispute["name"], dispute["cause"]) == (query, copy, "twin")
    assert (dispute["twin"]["name"], dispute["twin"]["match"]) == ("0-0.png", True)
    assert "For comparison: 0-0.png" in expert.get("/projects/survey/review/").text

    rule(expert, query, copy, "no")
    assert causes(expert) == {"0-0.png": "twin"}
    rule(expert, query, copy, "yes")
    assert not disputes(expert)


def test_a_large_query_is_scanned_in_steps_and_only_where_it_changed(copy, expert, annotator, monkeypatch):
    query, scanned = expert.new_query(), []
    monkeypatch.setattr(scanning, "BLOCK", 20)
    monkeypatch.setattr(doubting, "SECONDS_TO_SCAN", 0)
    monkeypatch.setattr(doubting, "scan_block", lambda *step: scanned.append(scanning.scan_block(*step)))
    tasks = label_all(annotator, query, but(copy))

    for asked in range(1, 7):
        found = causes(expert)
        assert len(scanned) == min(asked, 4)
    assert list(found.values()) == ["twin"] and Scan.objects.count() == 4

    annotator.vote(query, [tasks[copy]], "yes", seq=1)
    assert not disputes(expert) and len(scanned) == 5


def test_the_next_case_has_what_it_takes_to_decide_and_a_flag_comes_first(archive, admin, annotator, teammate):
    upload(admin, "tables", "files.csv", file_table(), in_use=True)
    zone = {"type": "Feature", "properties": {"name": "North"}, "geometry": box(125, 126)}
    upload(admin, "tables", "zones.geojson", json.dumps({"type": "FeatureCollection", "features": [zone]}), in_use=True)
    query = admin.new_query(overlap=2, guideline="Round ones only.")
    label_all(annotator, query)
    tasks = label_all(teammate, query, but("0-5.png", "1-6.png", "2-7.png"))
    teammate.call(f"queries/{query}/flags/", task=tasks["0-5.png"]["id"], comment="Is a silo a tank?")

    docket = admin.read("projects/survey/disputes/next/?count=2")
    case, second = docket["cases"]
    assert (docket["disputes"], case["dispute"]["name"], case["dispute"]["cause"]) == (3, "0-5.png", "split")
    assert [flag["comment"] for flag in case["flags"]] == ["Is a silo a tank?"]
    assert [vote["verdict"] for vote in case["choices"][0]["votes"]] == ["yes", "no"]
    assert [truth(one["name"]) for one in case["nearest_matches"] + case["nearest_rejected"]] == 4 * ["yes"] + 4 * [
        "no"
    ]
    assert (case["date"], case["place"]) == ("2026-06-06", [125.055, 44.5])
    assert (case["zones"], case["facts"]["crop"]) == (["North"], "玉米")

    page = admin.get("/projects/survey/review/").text
    assert all(words in page for words in ("Round ones only.", "Is a silo a tank?", "North · 44.5, 125.055", "玉米"))
    rest = admin.read(f"projects/survey/disputes/next/?without={case['dispute']['id']}")["cases"]
    assert len(rest) == 2 and rest[0]["dispute"] == second["dispute"]


def test_a_ruling_is_changed_undone_and_withdrawn_by_adding_rulings(archive, expert, annotator, teammate):
    query, name = expert.new_query(overlap=2), "0-5.png"
    label_all(annotator, query)
    label_all(teammate, query, but(name))

    first = rule(expert, query, name, "yes", note="Two tanks, top left.")
    assert rule(expert, query, name, "yes") == first
    second = rule(expert, query, name, "no")
    assert expert.try_post(f"rulings/{first['ruling']}/undo/").status_code == 409
    assert expert.call(f"rulings/{second['ruling']}/undo/")["match"] is True
    assert [row["note"] for row in against(teammate)] == ["Two tanks, top left."]

    for _ in range(2):
        assert expert.call(f"queries/{query}/rulings/{item(name)}/withdraw/")["match"] is None
    assert causes(expert) == {name: "split"} and not against(teammate)
    assert list(Ruling.objects.order_by("id").values_list("match", flat=True)) == [True, False, True, None]
    call_command("verify")


def test_in_a_class_set_one_decision_settles_every_class(classes, expert, annotator, teammate):
    mild, severe, healthy = classes
    name = "0-5.png"
    annotator.vote(mild, [task for task in annotator.claim(mild, 100) if task["name"] == name], "yes")
    teammate.vote(severe, [task for task in teammate.claim(severe, 100) if task["name"] == name], "yes")
    for actor, query in ((annotator, severe), (teammate, mild)):
        if not Task.objects.filter(query=query, person=actor.person, verdict="no").exists():
            actor.vote(query, [task for task in actor.claim(query, 100) if task["name"] == name], "no")

    def rulings():
        return [
            Query.objects.get(id=one).tallies.filter(item=item(name)).values_list("ruling", flat=True).first()
            for one in classes
        ]

    annotator.call(
        f"queries/{mild}/flags/", task=Task.objects.filter(query=severe, person=annotator.person, verdict="no").get().id
    )
    (case,) = expert.read("projects/survey/disputes/next/")["cases"]
    assert len(case["flags"]) == 1
    assert [choice["query"] for choice in case["choices"]] == classes

    rule(expert, severe, name, "yes")
    assert rulings() == [False, True, False] and not disputes(expert)
    assert [row["query"] for row in against(annotator)] == [severe]
    assert expert.try_post(f"queries/{mild}/rulings/{item(name)}/withdraw/").status_code == 409

    changed = rule(expert, healthy, name, "yes")
    assert rulings() == [False, False, True]
    expert.call(f"rulings/{changed['ruling']}/undo/")
    assert rulings() == [False, True, False]

    rule(expert, severe, name, "no")
    assert rulings() == [None, False, None]
    rule(expert, mild, name, "no", in_all_classes=True)
    assert rulings() == [False, False, False]
    call_command("verify")


def test_annotators_see_examples_and_the_rulings_against_them(query, expert, annotator, teammate):
    label_all(annotator, query, but("0-5.png"))
    rule(expert, query, "0-5.png", "yes", note="<b>Silos</b> count.", example=True)
    rule(expert, query, "1-6.png", "no")

    page = annotator.get(f"/queries/{query}/").text
    assert "&lt;b&gt;Silos&lt;/b&gt; count." in page and "1 new ruling went against you" in page
    ((name, verdict, is_new),) = [(row["name"], row["verdict"], row["is_new"]) for row in against(annotator)]
    assert (name, verdict, is_new) == ("0-5.png", "no", True) and not against(teammate)

    assert "You said no. expert ruled yes." in annotator.get("/projects/survey/rulings-against-me/").text
    assert "went against you" not in annotator.get(f"/queries/{query}/").text

    def examples():
        return [(row["name"], row["note"]) for row in teammate.read(f"queries/{query}/guideline-examples/")["results"]]

    rule(expert, query, "0-5.png", "yes", note="Silos count too.")
    rule(expert, query, "1-6.png", "no", example=True)
    assert examples() == [("0-5.png", "Silos count too."), ("1-6.png", "")]
    annotator.call("projects/survey/rulings-against-me/", rulings=[row["id"] for row in against(annotator)])
    assert not against(annotator)[0]["is_new"]

    expert.call(f"queries/{query}/guideline-examples/{item('0-5.png')}/remove/")
    rule(expert, query, "1-6.png", "yes")
    assert not examples() and expert.labels(query)["0-5.png"] == (True, "expert")

    Task.objects.update(set_aside=True)
    assert "<s>annotator: no</s> · set aside" in expert.get(f"/queries/{query}/labels/?show=ruled").text


@pytest.mark.parametrize("overlap", [None, 2])
def test_a_flag_reaches_the_expert_and_its_answer_comes_back(overlap, archive, expert, annotator, teammate):
    query = expert.new_query(overlap=overlap)
    (task,) = annotator.claim(query, 1)
    route = f"queries/{query}/flags/"
    assert teammate.try_post(route, task=task["id"]).status_code == 404
    assert annotator.try_post(route, task=task["id"], comment="x" * 2001).status_code == 400

    def waiting():
        docket = expert.read("projects/survey/disputes/next/?show=flags")
        return causes(expert), [case["dispute"]["name"] for case in docket["cases"]]

    for _ in range(2):
        annotator.call(route, task=task["id"], comment="Cloud or snow?")
    assert [row["comment"] for row in expert.read("projects/survey/flags/")["results"]] == ["Cloud or snow?"]
    flagged = ({}, [task["name"]]) if overlap else ({task["name"]: "flag"}, [])
    assert waiting() == flagged

    ruled = rule(expert, query, task["name"], "no", note="Snow.")
    (own,) = annotator.read("projects/survey/my-flags/")["results"]
    assert (own["match"], own["note"]) == (False, "Snow.") and waiting() == ({}, [])
    assert "Snow." in annotator.get("/projects/survey/rulings-against-me/?show=flags").text

    expert.call(f"rulings/{ruled['ruling']}/undo/")
    assert waiting() == flagged

    rule(expert, query, task["name"], "no")
    annotator.call(route, task=task["id"], comment="But see its shadow.")
    assert waiting() == ({}, [task["name"]])
    call_command("verify")
