import numpy as np
import pytest

from labeling.panels import Panel, Voice
from labeling.sampling import Reason
from tests.samples import write_images
from tests.workbench.conftest import ingest, run_jobs
from tests.workbench.test_context import file_table, upload
from workbench.annotation.models import Assessment, Query, Tally
from workbench.annotation.setting_aside import set_aside
from workbench.annotation.tallies import ask_for_votes, current_dry_run
from workbench.audits.lookup import outlook_of
from workbench.audits.models import Draw, Forecast
from workbench.catalog.models import Item


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    seeded_rng = np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed=0: seeded_rng(seed))


def truth(name):
    """Twelve of the sixty images match."""
    return "yes" if name.startswith("0-") else "no"


def labelled(person, query, verdicts):
    """Has these items, by name, lent to the person, who votes so."""
    items = Item.objects.filter(name__in=verdicts).values_list("id", flat=True)
    ask_for_votes(Query.objects.get(id=query), dict.fromkeys(items, 1), reason=Reason.RECHECK)
    person.vote(query, person.claim(query, len(verdicts)), verdicts.get)


def answer_audit(person, query, verdict=truth, count=60):
    tasks = person.claim(query, count)
    drawn = [task for task in tasks if task["reason"] == "audit"]
    if others := [task["id"] for task in tasks if task not in drawn]:
        person.call(f"queries/{query}/release/", tasks=others)
    if drawn:
        person.vote(query, drawn, verdict)
    return drawn


def panel(person, query, **form):
    reply = person.post(f"/queries/{query}/outlook/", form) if form else person.get(f"/queries/{query}/outlook/")
    assert reply.status_code == 200
    return " ".join(reply.content.decode().split())


def exactly(value):
    return dict.fromkeys(("value", "low", "high"), pytest.approx(value, abs=1e-5))


SIX_RIGHT_TWO_WRONG = {**{f"0-{n}.png": "yes" for n in range(0, 30, 5)}, "1-1.png": "yes", "1-6.png": "yes"}


@pytest.fixture
def query(archive, expert):
    return expert.new_query(overlap=1)


def test_others_check_a_persons_labels_and_an_answer_against_them_is_confirmed(query, expert, annotator, teammate):
    labelled(annotator, query, SIX_RIGHT_TWO_WRONG)
    audit = expert.call(f"queries/{query}/audits/", size=60)["id"]

    assert {task["name"] for task in answer_audit(annotator, query)}.isdisjoint(SIX_RIGHT_TWO_WRONG)
    assert len(answer_audit(teammate, query)) == 8
    assert expert.read(f"audits/{audit}/")["settled"] == 52
    assert len(answer_audit(teammate, query)) == 6
    assert expert.read(f"audits/{audit}/")["result"] is None
    assert "For a closer look: 2" in panel(expert, query)

    for item in Item.objects.filter(name__in=["1-1.png", "1-6.png"]):
        page = panel(expert, query, item=item.id, verdict="no")
    result = expert.read(f"queries/{query}/audits/")["results"][0]["result"]
    assert (result["precision"], result["matches_left"], result["recall"]) == (exactly(0.75), exactly(0), exactly(1))
    assert "Too many labels are wrong" in page and "nobody else" not in page


def test_one_wrong_yes_does_not_count(query, expert, annotator, teammate):
    audit = expert.call(f"queries/{query}/audits/", size=20)["id"]
    answer_audit(annotator, query, "yes", count=1)
    answer_audit(annotator, query, "no")
    for person in (teammate, expert):
        assert expert.read(f"audits/{audit}/")["state"] == "running"
        assert len(answer_audit(person, query, "no")) == 1

    assert sum(stratum["wrong"] for stratum in expert.read(f"audits/{audit}/")["result"]["strata"]) == 0


def test_someone_alone_finishes_an_audit_and_is_told_what_was_not_checked(query, expert):
    labelled(expert, query, SIX_RIGHT_TWO_WRONG)
    assert "rough guess" in panel(expert, query)
    assert "0 of 52 images checked" in panel(expert, query, size=200)
    assert len(answer_audit(expert, query)) == 52

    outlook, page = expert.read(f"queries/{query}/outlook/"), panel(expert, query)
    assert (outlook["is_audited"], outlook["precision"], outlook["matches_left"]) == (True, None, exactly(0))
    assert "Labels that nobody else checked: 8" in page and "Answers that nobody else confirmed: 6" in page
    assert "nothing to audit" in panel(expert, query, size=20)


def test_a_part_done_audit_keeps_only_what_is_random_and_allows_for_unsure(query, expert):
    audit = expert.call(f"queries/{query}/audits/", size=20)["id"]
    assert expert.try_post(f"audits/{audit}/finish/").status_code == 409

    tasks = expert.claim(query, 20)
    assert [task["item"] for task in tasks] == list(Draw.objects.order_by("id").values_list("item", flat=True))
    for some, verdict in ((tasks[:8], "no"), (tasks[8:9], "unsure"), (tasks[9:10], "unusable"), (tasks[15:], "yes")):
        expert.vote(query, some, verdict)

    result = expert.call(f"audits/{audit}/finish/")["result"]
    assert result["strata"] == [{"group": "rest", "size": 54, "right": 8, "wrong": 0, "unknown": 1}]
    assert "Answers that are not settled: 1" in panel(expert, query)
    assert expert.try_post(f"audits/{audit}/cancel/").status_code == 409


def test_cancelling_keeps_the_votes_and_gives_the_other_items_back(query, expert, annotator):
    audit = expert.call(f"queries/{query}/audits/", size=20)["id"]
    assert expert.try_post(f"queries/{query}/audits/").status_code == 409
    answer_audit(annotator, query, count=5)

    assert expert.call(f"audits/{audit}/cancel/")["state"] == "cancelled"
    assert len(expert.labels(query)) == Tally.objects.count() == 5
    tasks = annotator.claim(query, 60)
    assert len(tasks) == 55 and "audit" not in {task["reason"] for task in tasks}
    assert not expert.read(f"queries/{query}/outlook/")["is_audited"]


def test_later_labels_and_imagery_are_allowed_for(query, expert, project, tmp_path):
    audit = expert.call(f"queries/{query}/audits/", size=20)["id"]
    answer_audit(expert, query)
    before = expert.read(f"audits/{audit}/")["result"]

    unseen = Item.objects.filter(name__startswith="0-", tallies=None).first()
    labelled(expert, query, {unseen.name: "yes"})
    after = expert.read(f"audits/{audit}/")["result"]
    assert after["matches_left"]["high"] == before["matches_left"]["high"] - 1 and not after["is_outdated"]

    ingest(project, write_images(tmp_path / "later", ["new.png"]))
    assert expert.read(f"audits/{audit}/")["result"]["is_outdated"]
    assert "Images added since the audit: 1" in panel(expert, query)


def test_rejecting_more_of_the_rest_does_not_outdate_an_audit(query, expert):
    audit = expert.call(f"queries/{query}/audits/", size=20)["id"]
    answer_audit(expert, query)

    unseen = Item.objects.filter(tallies=None).exclude(name__startswith="0-").values_list("name", flat=True)
    labelled(expert, query, dict.fromkeys(unseen[:25], "no"))
    assert not expert.read(f"audits/{audit}/")["result"]["is_outdated"]


def test_an_audit_whose_answers_are_set_aside_goes_on(query, admin, annotator, teammate):
    audit = admin.call(f"queries/{query}/audits/", size=20)["id"]
    answer_audit(annotator, query, "no")
    assert admin.read(f"audits/{audit}/")["state"] == "done"
    assert current_dry_run(Query.objects.get(), at_most=96) == 0

    set_aside(project=Query.objects.get().project, person=annotator.person, is_set_aside=True)
    outlook = admin.read(f"queries/{query}/outlook/")
    assert (outlook["step"], outlook["is_audited"]) == ("finish_audit", False)
    assert len(answer_audit(teammate, query, "no")) == 20
    assert admin.read(f"queries/{query}/outlook/")["matches_left"]["value"] == 0


def test_someone_who_guesses_checks_nothing_and_a_recheck_ends_the_audit(query, expert, annotator, teammate):
    guessing = Panel({annotator.person.id: Voice(0, 0, False)})
    Assessment.objects.create(query_id=query, revision=10**6, items=0, panel=guessing.as_json())
    audit = expert.call(f"queries/{query}/audits/", size=20)["id"]
    answer_audit(annotator, query, "no")
    assert expert.read(f"audits/{audit}/")["settled"] == 0
    assert len(answer_audit(teammate, query, "no", count=5)) == 5

    expert.call(f"queries/{query}/meaning/", text="silos", labels="recheck")
    assert expert.read(f"audits/{audit}/")["state"] == "cancelled"


def test_someone_alone_can_rule_on_what_they_were_unsure_of(query, expert):
    labelled(expert, query, {"1-1.png": "unsure"})
    expert.call(f"queries/{query}/audits/", size=60)
    answer_audit(expert, query, "no")
    assert "For a closer look: 1" in panel(expert, query)
    assert "You can stop" in panel(expert, query, item=Item.objects.get(name="1-1.png").id, verdict="no")


def test_an_audit_is_outdated_by_what_a_filter_shut_out_and_by_nothing_that_it_shuts_out(
    archive, project, admin, tmp_path
):
    upload(admin, "tables", "files.csv", file_table(), in_use=True)
    query = admin.new_query(overlap=1, filters={"attributes": {"crop": "玉米"}})
    audit = admin.call(f"queries/{query}/audits/", size=60)
    answer_audit(admin, query, "no")
    ingest(project, write_images(tmp_path / "later", ["new.png"]))
    assert admin.read(f"queries/{query}/outlook/")["step"] == "stop"

    admin.call(f"queries/{query}/meaning/", filters={}, labels="keep")
    assert admin.read(f"queries/{query}/outlook/")["step"] == "audit_again"
    assert f"Images added since the audit: {61 - audit['drawn']}." in panel(admin, query)


def test_a_job_draws_from_a_large_archive_and_the_models_labels_are_audited(archive, expert, settings):
    settings.POOL_SIZE = 14
    query = expert.new_query(goal="teach", overlap=1)
    labelled(expert, query, {name: truth(name) for name in (f"{number % 5}-{number}.png" for number in range(30))})
    audit = expert.call(f"queries/{query}/audits/", size=60)
    assert audit["state"] == "drawing" and "Cancel the audit" in panel(expert, query)

    run_jobs()
    assert len(answer_audit(expert, query)) == 30
    result = expert.read(f"audits/{audit['id']}/")["result"]
    proposed = [stratum for stratum in result["strata"] if stratum["group"] == "proposed"]
    right, wrong = (sum(stratum[name] for stratum in proposed) for name in ("right", "wrong"))
    assert right and result["precision"] == exactly((6 + right) / (6 + right + wrong))

    expert.post(f"/queries/{query}/goal/", {"goal": "find"})
    assert not result["is_outdated"] and expert.read(f"audits/{audit['id']}/")["result"]["is_outdated"]


def test_the_outlook_never_waits_for_the_learner(query, expert):
    labelled(expert, query, {"0-0.png": "yes", "0-5.png": "yes", "1-1.png": "no"})
    assert outlook_of(Query.objects.get()).matches_left is None

    run_jobs()
    outlook = outlook_of(Query.objects.get())
    assert outlook.matches_left.low <= 10 <= outlook.matches_left.high
    assert (outlook.recall, outlook.precision, outlook.is_audited) == (None, None, False)


def test_a_model_that_has_labelled_nothing_has_found_nothing(archive, expert):
    query = expert.new_query(goal="teach", overlap=1)
    labelled(expert, query, {"0-0.png": "yes", "0-5.png": "yes"})
    assert expert.read(f"queries/{query}/outlook/")["step"] == "go_on" and Forecast.objects.get().known == 2


def test_bad_input_is_refused(query, expert):
    assert {expert.try_post(f"queries/{query}/audits/", size=size).status_code for size in (0, 2001, "x")} == {400}
    assert 'role="alert"' in panel(expert, query, audit="x")

    Query.objects.update(state="paused")
    assert expert.try_post(f"queries/{query}/audits/").status_code == 409
