import pytest

from tests.workbench.test_reports import CHINESE, ENGLISH, add_reports, add_tables
from workbench.annotation.models import Query
from workbench.projects.models import Change

pytestmark = pytest.mark.storage

MID_JULY = {"start": "2024-07-11", "end": "2024-07-20"}
NORTH_EAST = {"zones": ["东北片区"], "attributes": {"crop": ["玉米"]}}


def proposals(actor):
    return {one["text"]: one for one in actor.read("projects/survey/proposals/")["proposals"]}


def decide(actor, how, *chosen):
    return actor.call(f"projects/survey/proposals/{how}/", proposals=[one["id"] for one in chosen])["proposals"]


def edit(actor, proposal, **changes):
    return actor.patch(f"/api/v1/proposals/{proposal['id']}/", changes, "application/json")


def test_each_thing_seen_is_proposed_once_and_synonyms_merge_and_part_again(admin, expert):
    add_reports(admin, {"巡田.txt": CHINESE, "week.txt": ENGLISH})
    apart = proposals(expert)
    assert set(apart) == {"条斑病", "streak disease", "aphids"}

    entry = expert.call("projects/survey/thesaurus/", term="streak disease", synonyms=["条斑病"])
    merged = proposals(expert)
    assert set(merged) == {"streak disease", "aphids"}
    assert [one["report_name"] for one in merged["streak disease"]["sentences"]] == ["巡田.txt", "week.txt"]

    expert.delete(f"/api/v1/entries/{entry['id']}/")
    assert proposals(expert) == apart


def test_an_edit_outlives_a_new_reading_which_fills_in_the_rest(admin, expert, tmp_path):
    add_reports(admin, {"巡田.txt": CHINESE})
    proposal = proposals(expert)["条斑病"]
    days = {"start": "2024-07-14", "end": "2024-07-20"}
    edit(expert, proposal, text="玉米条斑病", sentences=[{"id": proposal["sentences"][0]["id"], "conditions": days}])

    add_tables(tmp_path)
    assert proposals(expert)["玉米条斑病"]["context"] == [days | NORTH_EAST]


def test_an_accepted_query_keeps_its_sentences_and_takes_later_ones(archive, admin, expert, tmp_path):
    add_tables(tmp_path)
    add_reports(admin, {"巡田.txt": CHINESE})
    for _ in range(2):
        (accepted,) = decide(expert, "accept", proposals(expert)["条斑病"])
    query = Query.objects.get()
    assert (query.text, query.context) == ("条斑病", [MID_JULY | NORTH_EAST])
    assert (accepted["standing"], accepted["sentences"][0]["query"]) == ("accepted", query.id)

    add_reports(admin, {"later.txt": "2024年8月2日西南片区发现条斑病。"})
    waiting = proposals(expert)["条斑病"]
    assert (waiting["standing"], [one["query"] for one in waiting["sentences"]]) == ("waiting", [query.id, None])

    edit(expert, waiting, sentences=[{"id": waiting["sentences"][0]["id"], "dropped": True}])
    assert decide(expert, "accept", waiting)[0]["standing"] == "accepted"
    assert Query.objects.get().context == [{"start": "2024-08-02", "end": "2024-08-02", "zones": ["西南片区"]}]


def test_a_dismissed_thing_stays_dismissed_when_it_is_reported_again(admin, expert):
    add_reports(admin, {"week.txt": ENGLISH})
    decide(expert, "dismiss", proposals(expert)["aphids"])
    add_reports(admin, {"next.txt": "An aphid was seen on 2024-08-01."})

    assert [(one["standing"], len(one["sentences"])) for one in proposals(expert).values()] == [
        ("dismissed", 2),
        ("waiting", 1),
    ]


def test_the_form_reads_loose_zones_and_names_what_it_cannot_read(admin, expert, tmp_path):
    add_tables(tmp_path)
    add_reports(admin, {"巡田.txt": CHINESE})
    proposal = proposals(expert)["条斑病"]

    def send(zones, attributes):
        fields = {**MID_JULY, "use": "on", "zones": zones, "with": attributes}
        form = {f"{name}-{proposal['sentences'][0]['id']}": value for name, value in fields.items()}
        return expert.post(f"/proposals/{proposal['id']}/", form)

    assert "no zone named 河西" in send("河西", "").text
    assert "soil: clay" in send("", "soil: clay").text
    send("south-west zone; 东北", "Crop: 小麦, 大豆; 湿度超过80%")
    edited = {
        "zones": ["西南片区", "东北片区"],
        "attributes": {"crop": ["小麦", "大豆"]},
        "ranges": {"humidity": [80, None]},
    }
    assert proposals(expert)["条斑病"]["context"] == [MID_JULY | edited]


def test_ids_of_other_proposals_and_projects_are_refused(admin, expert, outsider):
    add_reports(admin, {"week.txt": ENGLISH})
    one, other = proposals(expert).values()

    assert outsider.try_post("projects/elsewhere/proposals/accept/", proposals=[one["id"]]).status_code == 400
    borrowed = [{"id": other["sentences"][0]["id"], "dropped": True}]
    assert edit(expert, one, text="lost", sentences=borrowed).status_code == 400
    assert list(proposals(expert).values()) == [one, other]


def test_what_is_done_to_proposals_and_said_of_reports_is_logged_once(archive, admin, expert):
    add_reports(admin, {"week.txt": ENGLISH})
    aphids, streaks = proposals(expert)["aphids"], proposals(expert)["streak disease"]
    before = Change.objects.count()

    for _ in range(2):
        edit(expert, aphids, text="greenfly", sentences=[{"id": aphids["sentences"][0]["id"], "conditions": MID_JULY}])
        decide(expert, "dismiss", aphids)
        decide(expert, "accept", streaks)
        answers = {"written": "2024-08-01", "day_first": True}
        expert.patch(f"/api/v1/reports/{aphids['sentences'][0]['report']}/", answers, "application/json")

    logged = Change.objects.order_by("id")[before:]
    assert {change.person for change in logged} == {expert.person}
    assert [change.words for change in logged if "proposal" in change.words or "report" in change.words] == [
        "Reworded the proposal “aphids” as “greenfly”.",
        "Edited sentences of the proposal “greenfly”: 1.",
        "Dismissed the proposal “greenfly”.",
        "Accepted the proposal “streak disease”.",
        "Dated the report week.txt 2024-08-01.",
        "Said that the day comes first in the dates of the report week.txt.",
    ]
