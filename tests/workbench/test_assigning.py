def control(actor, query, **changes):
    return actor.patch(f"/api/v1/queries/{query}/work/", changes, "application/json")


def work(actor, field="title"):
    return [row[field] for row in actor.read("projects/survey/work/")["results"]]


def test_a_paused_or_closed_query_gives_nothing_and_keeps_a_late_vote(query, expert, annotator):
    for state in ("paused", "closed"):
        tasks = annotator.claim(query, 2)
        expert.post(f"/queries/{query}/controls/", {"state": state})
        assert annotator.claim(query) == []

        annotator.vote(query, tasks, "yes")
        assert {task["name"] for task in tasks} <= set(expert.labels(query))
        assert f"/queries/{query}/overview/" in expert.get("/projects/survey/label/").text
        assert state.title() in expert.get(f"/queries/{query}/overview/").text
        control(expert, query, state="open")


def test_an_assigned_query_is_for_its_assignees_alone(query, expert, annotator, teammate, outsider):
    assert control(expert, query, assignees=["Annotator"]).json()["assignees"] == ["annotator"]
    assert annotator.claim(query) and not teammate.claim(query)
    assert (work(annotator), work(teammate)) == (["tanks"], [])

    assert control(expert, query, state="paused", assignees=["outsider"]).status_code == 400
    assert work(expert, "state") == ["open"]

    expert.post(f"/queries/{query}/controls/", {"assign": ""})
    assert teammate.claim(query)
