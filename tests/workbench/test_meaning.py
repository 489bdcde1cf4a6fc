"""Editing what a query means, with its labels kept or rechecked."""

from statistics import mode

from django.core.management import call_command

from tests.workbench.conftest import finish_refreshes, names, run_jobs
from tests.workbench.test_assigning import advice, class_set, control, work
from tests.workbench.test_context import file_table, number, upload
from tests.workbench.test_search import search
from workbench.annotation import queues
from workbench.annotation.models import Query


def usual_kind(tasks):
    return mode(name[0] for name in names(tasks))


def labelled_in_search(actor, text):
    return sum(result["label"] is not None for result in search(actor, text=text, top=60))


def test_an_edit_asks_about_the_labels_once_there_are_any(query, expert):
    assert expert.call(f"queries/{query}/meaning/", text="round tanks")["id"] == query
    expert.vote(query, expert.claim(query, 2), "yes")
    wording = advice(expert, query)["wording"]

    assert "keep them or to recheck" in expert.try_post(f"queries/{query}/meaning/", text="silos").json()["detail"]
    question = expert.post(f"/queries/{query}/guideline/", {"guideline": "No silos"})
    assert "2 images were judged" in question.text and "No silos" in question.text
    mistake = expert.post(f"/queries/{query}/meaning/", {"text": "June 2026", "guideline": "Typed", "labels": "keep"})
    assert mistake.status_code == 400 and "Typed" in mistake.text
    assert advice(expert, query)["wording"] == wording

    reply = expert.post(f"/queries/{query}/guideline/", {"guideline": "No silos", "labels": "keep"})
    assert reply.url == f"/queries/{query}/" and advice(expert, query)["wording"] != wording


def test_kept_labels_go_with_the_new_text_and_so_do_its_dates(archive, expert):
    query = expert.new_query("tanks in June 2026")
    expert.vote(query, expert.claim(query, 3), "yes")

    changed = expert.call(f"queries/{query}/meaning/", text="storage silos", labels="keep")
    assert (changed["id"], changed["context"], len(expert.labels(query))) == (query, [], 3)
    assert (labelled_in_search(expert, "storage silos"), labelled_in_search(expert, "tanks")) == (3, 0)
    call_command("verify")


def test_an_edit_renews_the_pool_of_another_web_process_too(project, archive, expert):
    one, other = (project.items.get(name=name).id for name in ("1-1.png", "3-3.png"))
    query = expert.new_query(like=[one])
    elsewhere = queues._queues.copy()
    assert usual_kind(expert.claim(query, 5)) == "1"

    expert.call(f"queries/{query}/meaning/", like=[other])
    assert usual_kind(expert.claim(query, 5)) == "3"

    finish_refreshes()
    queues._queues.update(elsewhere)
    assert usual_kind(expert.claim(query, 5)) == "3"


def test_a_recheck_asks_a_new_query_about_the_old_labels_matches_first(archive, admin, annotator, monkeypatch):
    monkeypatch.setattr("workbench.assigning.rechecking.BATCH", 3)
    upload(admin, "tables", "files.csv", file_table(), in_use=True)
    old = admin.new_query(overlap=1, guideline="Round")
    admin.new_query("silos")
    Query.objects.update(rank=0)
    control(admin, old, assignees=["annotator"])

    judged, late = annotator.claim(old, 20), annotator.claim(old, 1)
    annotator.vote(old, judged, lambda name: "no" if number(name) % 3 else "yes")
    maize = {"attributes": {"crop": "玉米"}}
    new = admin.call(f"queries/{old}/meaning/", guideline="Round and white", filters=maize, labels="recheck")
    run_jobs()

    assert (new["text"], new["overlap"], admin.read(f"queries/{old}/")["replaced_by"]) == ("tanks", 1, new["id"])
    assert (work(admin, "query")[0], work(admin, "assignees")) == (new["id"], [["annotator"], []])
    assert (advice(annotator, old)["move"], advice(annotator, old)["work"]["query"]) == ("replaced", new["id"])
    assert "kept as history" in admin.get(f"/queries/{old}/overview/").text

    wanted = [name for name in names(judged) if number(name) % 2]
    again = names(annotator.claim(new["id"], len(wanted)))
    assert sorted(again) == sorted(wanted)
    assert again == sorted(again, key=lambda name: number(name) % 3 > 0)

    annotator.vote(old, late, "yes")
    assert (len(admin.labels(old)), admin.labels(new["id"]), labelled_in_search(admin, "tanks")) == (21, {}, 0)
    call_command("verify")

    assert control(admin, old, state="open").status_code == 409
    assert admin.try_post(f"queries/{old}/meaning/", labels="recheck").status_code == 409
    admin.post("/projects/survey/label/new/", {"text": "tanks", "overlap": 1})
    assert Query.objects.count() == 4


def test_a_rechecked_class_stays_in_its_set_which_opens_again(project, archive, expert):
    maize, rice = expert.new_query("maize"), expert.new_query("rice")
    route = f"class-sets/{class_set(project, maize, rice)}"

    def decide(verdict):
        tasks = expert.call(f"{route}/claim/", count=4)["tasks"]
        expert.call(f"{route}/votes/", votes=[{"task": task["id"], "verdict": verdict} for task in tasks])
        return sorted(names(tasks))

    judged = decide("1")
    control(expert, rice, state="closed")

    new = expert.call(f"queries/{maize}/meaning/", text="ripe maize", labels="recheck")["id"]
    assert (work(expert, "queries"), work(expert, "state")) == ([[rice, new]], ["open"])

    assert decide("2") == judged
    assert [{match for match, _ in expert.labels(one).values()} for one in (new, rice)] == [{False}, {True}]
    call_command("verify")
