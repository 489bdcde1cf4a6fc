import json
from datetime import UTC, date, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from retrieval.context.conditions import Conditions
from workbench.catalog.models import Scene
from workbench.reports.lookup import read_search, sightings
from workbench.reports.models import Report
from workbench.thesaurus.lookup import favoured_by, same_terms, wordings

pytestmark = pytest.mark.storage

SENTENCE = "7月中旬东北片区玉米出现条斑病"
CHINESE = f"巡田报告\n日期：2024年7月25日\n\n{SENTENCE}。西南片区未见锈病。\n"
ENGLISH = "Date: 26 July 2024\n\nStreak disease has reached 西南片区. No sign of rust. Aphids were found yesterday.\n"


def upload(actor, path, field, files, **more):
    sent = [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]
    return actor.post(f"/api/v1/projects/survey/{path}/", {field: sent, **more})


def add_reports(admin, files, **answers):
    reply = upload(admin, "reports", "files", files, **answers)
    assert reply.status_code == 200, reply.content
    return reply.json()["files"]


def add_tables(folder):
    """Two zones with their crops, and a day's weather."""

    def zone(name, crop, west):
        ring = [[west, 45], [west + 1, 45], [west + 1, 46], [west, 46], [west, 45]]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        return {"type": "Feature", "properties": {"name": name, "crop": crop}, "geometry": geometry}

    zones = {"type": "FeatureCollection", "features": [zone("东北片区", "玉米", 126), zone("西南片区", "小麦", 124)]}
    (folder / "zones.geojson").write_text(json.dumps(zones))
    (folder / "weather.csv").write_text("date,zone,humidity\n2024-07-14,东北片区,85\n2024-07-15,东北片区,90\n", "utf-8")
    for name in ("zones.geojson", "weather.csv"):
        call_command("addtable", "survey", str(folder / name))


def mentions(actor, report):
    return [mention for one in actor.read(f"reports/{report}/")["sentences"] for mention in one["mentions"]]


def test_a_report_is_read_again_when_the_zones_come(admin, tmp_path):
    report = add_reports(admin, {"巡田.txt": CHINESE})[0]["report"]
    assert (report["written"], report["questions"]) == ("2024-07-25", [])
    assert mentions(admin, report["id"])[0]["conditions"] == {"start": "2024-07-11", "end": "2024-07-20"}

    add_tables(tmp_path)
    seen, absent = mentions(admin, report["id"])
    assert (seen["thing"], seen["seen"], absent["thing"], absent["seen"]) == ("条斑病", True, "锈病", False)
    assert (seen["conditions"]["zones"], seen["conditions"]["attributes"]) == (["东北片区"], {"crop": ["玉米"]})


def test_one_bad_file_does_not_hold_up_the_rest_and_a_report_is_added_once(admin):
    files = {"a.pdf": "not one", "b.txt": ENGLISH, "c.doc": "old", "d.md": ""}
    assert [bool(outcome["problem"]) for outcome in add_reports(admin, files)] == [True, False, True, True]
    assert not add_reports(admin, {"b.txt": ENGLISH.replace("\n", "\r\n")})[0]["is_new"]
    assert len(admin.read("projects/survey/reports/")["results"]) == 1


def test_dates_that_could_be_either_wait_for_an_answer(admin, expert):
    report = add_reports(admin, {"notes.txt": "Rust was found on 03/04."})[0]["report"]
    assert report["questions"] == ["written", "order"]
    assert "3rd of April" in expert.get(f"/reports/{report['id']}/").text

    def answer(**answers):
        return expert.patch(f"/api/v1/reports/{report['id']}/", answers, "application/json")

    assert answer(day_first=True).json()["questions"] == ["written"]
    assert mentions(expert, report["id"])[0]["conditions"] == {}
    assert answer(written="0001-01-01").status_code == 400
    assert answer(written="2024-02-01").json()["questions"] == []
    assert mentions(expert, report["id"])[0]["conditions"] == {"start": "2023-04-03", "end": "2023-04-03"}


def test_sightings_go_through_the_thesaurus_and_never_count_a_denial(project, admin, django_assert_num_queries):
    with django_assert_num_queries(1):
        assert sightings(project.id, "rust") == []

    add_reports(admin, {"巡田.txt": CHINESE, "week.txt": ENGLISH})
    assert sightings(project.id, "rust") == sightings(project.id, "fields with no aphids") == []
    assert [one.report for one in sightings(project.id, "玉米 条斑病")] == ["巡田.txt"]

    admin.call("projects/survey/thesaurus/", term="streak disease", synonyms=["条斑病"])
    days = [one.conditions.start for one in sightings(project.id, "玉米 条斑病")]
    assert days == [date(2024, 7, 11), date(2024, 7, 26)]


def test_a_search_takes_its_year_from_the_imagery(project, archive, tmp_path):
    add_tables(tmp_path)
    Scene.objects.update(taken=datetime(2021, 7, 2, tzinfo=UTC))

    meant = Conditions(date(2021, 7, 11), date(2021, 7, 20), ("东北片区",), attributes={"crop": ("玉米",)})
    assert read_search(project.id, SENTENCE) == ("玉米 条斑病", meant)


def test_a_search_takes_its_year_from_a_table_of_files(project, archive, admin):
    name = project.archives.get().files.first().path
    upload(admin, "tables", "files", {"a.csv": f"file,date\n{name},2019-07-02\n"}, in_use=True)
    assert read_search(project.id, "rust in mid-July")[1].start == date(2019, 7, 11)


def test_a_preview_stores_nothing(project, tmp_path, capsys):
    (tmp_path / "week.txt").write_text(ENGLISH, "utf-8")
    call_command("addreport", "survey", str(tmp_path / "week.txt"), "--preview")
    previewed = capsys.readouterr().out
    assert "absent\trust" in previewed
    assert not Report.objects.exists()

    with pytest.raises(SystemExit, match=r"gone\.txt: No such file"):
        call_command("addreport", "survey", str(tmp_path / "gone.txt"), str(tmp_path / "week.txt"))
    assert (capsys.readouterr().out, Report.objects.count()) == (previewed, 1)


def test_the_thesaurus_is_imported_extended_and_edited(project, expert, tmp_path):
    table = "俗称,术语,条件,备注\nred spots；黄疸,leaf rust,湿度超过80%,common\n玉米,maize,,\n"
    assert upload(expert, "thesaurus/import", "file", {"t.csv": table}).json() == {"added": 2, "extended": 0}
    entry = expert.call("projects/survey/thesaurus/", term="Leaf-Rust", synonyms="叶锈病, Red spot")
    assert entry["synonyms"] == ["red spots", "黄疸", "叶锈病"]

    assert wordings(project.id, "玉米 叶锈病")[:2] == ["玉米 叶锈病", "maize leaf rust"]
    assert same_terms(project.id, "Maize") == {"maize", "玉米"}
    assert not favoured_by(project.id, "red spots")
    add_tables(tmp_path)
    assert favoured_by(project.id, "red spots") == Conditions(ranges={"humidity": (80, None)})

    assert expert.put(f"/api/v1/entries/{entry['id']}/", {"term": "maize"}, "application/json").status_code == 400
    expert.post(f"/entries/{entry['id']}/", {"remove": ""})
    assert wordings(project.id, "red spots") == ["red spots"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("leaf rust,red spots\nmaize,corn\n", "needs a header"),
        ("term,synonyms\nmaize,corn\nrust,red spots,orange dust\nblight,scald\n", "Line 3"),
        (f"term,synonyms\nmaize,corn\nrust,{'x' * 300}\n", "Line 3"),
    ],
)
def test_a_table_of_terms_is_taken_whole_or_not_at_all(project, expert, table, cause):
    assert cause in upload(expert, "thesaurus/import", "file", {"t.csv": table}).json()["detail"]
    assert not project.entries.exists()
