"""Giving queries out, ordering, pausing, closing and reopening them."""

import random

import pytest

from tests.samples import write_images
from tests.workbench.conftest import ingest
from tests.workbench.test_context import file_table, upload
from workbench.annotation.models import ClassSet, Query


def control(actor, query, **changes):
    return actor.patch(f"/api/v1/queries/{query}/work/", changes, "application/json")


def work(actor, field="title"):
    return [row[field] for row in actor.read("projects/survey/work/")["results"]]


def advice(actor, query=None, **more):
    return actor.get("/api/v1/projects/survey/start/", {"query": query, **more} if query else more).json()


def class_set(project, *queries):
    made = ClassSet.objects.create(project=project, name="Crops")
    Query.objects.filter(id__in=queries).update(class_set=made)
    return made.id


def test_a_paused_or_closed_query_gives_nothing_says_why_and_keeps_a_late_vote(query, expert, annotator):
    for state in ("paused", "closed"):
        tasks = annotator.claim(query, 2)
        expert.post(f"/queries/{query}/controls/", {"state": state})
        assert annotator.claim(query) == []
        assert advice(annotator, query)["hindrance"]["cause"] == state

        annotator.vote(query, tasks, "yes")
        assert {task["name"] for task in tasks} <= set(expert.labels(query))
        assert f"/queries/{query}/overview/" in expert.get("/projects/survey/label/").text
        assert state.title() in expert.get(f"/queries/{query}/overview/").text
        control(expert, query, state="open")


def test_an_assigned_query_is_for_its_assignees_alone_even_when_they_have_left(
    query, admin, annotator, teammate, outsider
):
    assert control(admin, query, assignees=["Annotator"]).json()["assignees"] == ["annotator"]
    assert annotator.claim(query) and not teammate.claim(query)
    assert (work(annotator), work(teammate)) == (["tanks"], [])
    assert advice(teammate, query)["hindrance"]["cause"] == "unassigned"

    assert control(admin, query, state="paused", assignees=["outsider"]).status_code == 400
    assert work(admin, "state") == ["open"]

    admin.delete(f"/api/v1/members/{annotator.person.memberships.get().id}/")
    assert not teammate.claim(query)
    for page in ("/projects/survey/label/", f"/queries/{query}/overview/"):
        assert "has left the project" in admin.get(page).text

    admin.post(f"/queries/{query}/controls/", {"assign": ""})
    assert teammate.claim(query)


def test_any_moves_give_the_order_that_a_list_would_and_a_class_set_is_one(project, archive, expert):
    a, b, c, d, e = (expert.new_query(text) for text in "abcde")
    class_set(project, b, d)
    expected, dice = [[a], [b, d], [c], [e]], random.Random(0)

    for _ in range(12):
        piece, position = dice.choice(expected), dice.randint(1, 5)
        expected.remove(piece)
        expected.insert(position - 1, piece)
        control(expert, dice.choice(piece), position=position)
        assert work(expert, "queries") == expected

    control(expert, d, state="closed", assignees=["expert"])
    assert set(Query.objects.filter(state="closed", assignees=expert.person).values_list("id", flat=True)) == {b, d}
    assert control(expert, b, position=1).status_code == 400
    last = expert.new_query("f")
    assert work(expert, "queries")[-2:] == [[last], [b, d]]


def test_new_imagery_offers_to_reopen_a_closed_query_until_that_is_dismissed(project, query, admin, tmp_path):
    upload(admin, "tables", "files.csv", file_table(), in_use=True)
    in_june = admin.new_query("silos", filters={"end": "2026-06-30"})
    for one in (query, in_june):
        control(admin, one, state="closed")
    assert work(admin, "new_images") == [0, 0]

    ingest(project, write_images(tmp_path / "more", ["x.png", "y.png"], first_seed=100))
    assert work(admin, "new_images") == [2, 0]
    for page in ("/projects/survey/label/", f"/queries/{query}/overview/"):
        assert "2 new images have come" in admin.get(page).text

    admin.call(f"queries/{query}/dismiss-new-images/")
    assert work(admin, "new_images") == [0, 0]
    ingest(project, write_images(tmp_path / "later", ["z.png"], first_seed=200))
    assert work(admin, "new_images") == [1, 0]

    admin.post(f"/queries/{query}/controls/", {"state": "open"})
    assert len(admin.claim(query, 100)) == 63


def test_a_query_whose_table_is_gone_says_so_and_its_filter_can_be_taken_out(archive, admin):
    table = upload(admin, "tables", "files.csv", file_table(), in_use=True)
    query = admin.new_query(filters={"attributes": {"crop": "玉米"}, "start": "2026-06-01"})
    admin.delete(f"/api/v1/tables/{table['id']}/")

    assert admin.claim(query) == [] and advice(admin)["work"] is None
    assert "crop" in advice(admin, query)["hindrance"]["words"]
    for page in ("/projects/survey/label/", f"/queries/{query}/overview/"):
        assert "table may have been removed" in admin.get(page).text

    terms = admin.get(f"/queries/{query}/meaning/").context["filters"]
    admin.post(f"/queries/{query}/meaning/", {"drop": [term.words for term in terms]})
    assert admin.claim(query)


@pytest.mark.parametrize(("state", "goal"), [("closed", "find"), ("open", "teach")])
def test_asking_again_leads_to_the_query_as_the_team_set_it(state, goal, query, expert):
    control(expert, query, state=state)
    reply = expert.post("/projects/survey/label/new/", {"text": "tanks", "goal": goal})

    assert reply.url == f"/queries/{query}/overview/"
    assert list(Query.objects.values_list("state", "goal")) == [(state, "find")]
