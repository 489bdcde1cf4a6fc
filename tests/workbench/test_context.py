"""Search and the queue over sixty images, to which a table gives dates, places and crops."""

import json
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone

from tests.samples import clusters
from tests.workbench.conftest import ingest, names
from tests.workbench.test_search import search
from workbench.annotation.candidates import finder_of
from workbench.annotation.models import Query

JUNE, SENTENCE = date(2026, 6, 1), "7月中旬东北片区玉米出现条斑病"
MID_JULY = {"start": "2026-07-11", "end": "2026-07-20"}


def number(name):
    return int(name.removesuffix(".png").partition("-")[2])


def box(west, east):
    return {"type": "Polygon", "coordinates": [[[west, 44], [east, 44], [east, 45], [west, 45], [west, 44]]]}


def upload(actor, route, name, text, **more):
    reply = actor.post(f"/api/v1/projects/survey/{route}/", {"files": SimpleUploadedFile(name, text.encode()), **more})
    assert reply.status_code < 300, reply.content
    return reply.json()


def file_table(crop_of=lambda n: "玉米" if n % 2 else "水稻"):
    """Image n was taken n days into June, a hundredth of a degree east of the one before."""
    rows = (f"{n % 5}-{n}.png,{JUNE + timedelta(n)},{125.005 + n / 100:.4f},44.5,{crop_of(n)}\n" for n in range(60))
    return "file,date,longitude,latitude,crop\n" + "".join(rows)


@pytest.fixture
def survey(archive, admin):
    zones = [("西北片区", box(125, 125.3)), ("东北片区", box(125.3, 125.6))]
    features = [{"type": "Feature", "properties": {"name": name}, "geometry": area} for name, area in zones]
    upload(
        admin, "tables", "zones.geojson", json.dumps({"type": "FeatureCollection", "features": features}), in_use=True
    )

    weather = "".join(f"{JUNE + timedelta(n)},{90 if n >= 35 else 50}\n" for n in range(60))
    upload(admin, "tables", "weather.csv", f"date,humidity\n{weather}", in_use=True)
    return upload(admin, "tables", "files.csv", file_table(), in_use=True)


def test_a_sentence_ranks_by_look_date_place_crop_and_weather_and_each_result_says_why(survey, expert):
    reply = expert.call("projects/survey/search/", text=SENTENCE, top=60)
    assert reply["context"] == [{**MID_JULY, "zones": ["东北片区"], "attributes": {"crop": ["玉米"]}}]
    assert "条斑病" in reply["look"] and "7月" not in reply["look"]

    result = next(result for result in reply["results"] if number(result["name"]) == 43)
    assert result["why"][1:4] == ["within the dates", "in 东北片区", "crop is 玉米"]
    assert list(result["parts"]) == ["text", "date", "place", "attributes", "weather", "labels"]
    assert (result["date"], result["footprint"]["coordinates"]) == ("2026-07-14", [125.435, 44.5])

    look = next(one for one in search(expert, text=reply["look"], context=[], top=60) if one["item"] == result["item"])
    assert result["parts"]["text"] == pytest.approx(0.6 * look["score"], abs=1e-4)
    assert sum(result["parts"].values()) == pytest.approx(result["score"], abs=1e-4)


def test_a_context_changes_nothing_where_no_image_has_metadata(archive, expert):
    context = [{**MID_JULY, "zones": ["North"], "attributes": {"crop": "maize"}}]
    reply = expert.call("projects/survey/search/", text="tanks", context=context)
    assert reply["results"] == search(expert, text="tanks")
    assert "no zone named North" in reply["notice"]


@pytest.mark.storage
@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        (MID_JULY, range(40, 50)),
        ({"zones": "西北片区", "attributes": {"Crop": "玉米"}}, range(1, 30, 2)),
        ({"region": box(125.1, 125.2)}, range(10, 20)),
        ({"ranges": {"humidity": [80, None]}, "end": "2026-07-12"}, range(35, 42)),
    ],
)
def test_a_filter_gives_a_full_page_in_the_order_of_exact_search(survey, project, expert, filters, kept):
    vectors, _ = clusters(60)
    exact = [int(n) for n in np.argsort(-vectors @ vectors[3]) if n in kept]

    results = search(expert, like=[project.items.get(name="3-3.png").id], filters=filters, top=5)
    assert list(map(number, names(results))) == exact[:5]


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ({"zone": "东北片区"}, "no key 'zone'"),
        ({"zones": ["Nowhere"]}, "no zone named Nowhere"),
        ({"attributes": {"colour": "red"}}, "value for colour"),
        ({"attributes": {"a\0": "red"}}, "Null"),
        ({"start": "2026-07-02", "end": "2026-07-01"}, "before they start"),
        ({"ranges": {"humidity": ["nan", 3]}}, "number"),
        ({"ranges": {"humidity": [None, None]}}, "least value"),
        ({"region": {"type": "Polygon", "coordinates": [[1, 2]]}}, "GeoJSON"),
        ({"region": {"type": "Point", "coordinates": [500000, 4900000]}}, "longitude and latitude"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_refused_with_its_cause(survey, expert, filters, cause):
    for route in ("search", "queries"):
        reply = expert.try_post(f"projects/survey/{route}/", text="tanks", filters=filters)
        assert reply.status_code == 400 and cause in reply.json()["detail"]


@pytest.mark.parametrize("pool_size", [8192, 16])
def test_the_queue_starts_as_the_search_does_and_offers_all_that_the_filters_keep(survey, expert, settings, pool_size):
    settings.POOL_SIZE = pool_size
    asked = {"text": SENTENCE, "filters": {"start": "2026-07-01"}}
    best, query = names(search(expert, **asked, top=2)), expert.new_query(**asked)

    seen = []
    while tasks := expert.claim(query, 6):
        seen += names(tasks)
        expert.vote(query, tasks, "no")
    assert seen[:2] == best
    assert sorted(map(number, seen)) == list(range(30, 60))


def test_search_and_the_queue_follow_a_corrected_table_at_once(survey, admin):
    asked = {"text": "tanks", "filters": {"attributes": {"crop": "玉米"}}}
    query = admin.new_query(**asked)
    assert len(search(admin, **asked, top=60)) == 30

    corrected = file_table(lambda n: "玉米" if n < 2 else "水稻")
    upload(admin, "tables", "files.csv", corrected, in_use=True, replaces=survey["id"])
    assert set(names(admin.claim(query))) == set(names(search(admin, **asked))) == {"0-0.png", "1-1.png"}


def test_identical_files_are_filtered_each_by_its_own_row_as_they_come_and_go(survey, archive, project, admin):
    upload(admin, "tables", "more.csv", "file,crop\ncopy.png,soy\n0-5.png,soy\n", in_use=True)
    asked = {"text": "tanks", "filters": {"attributes": {"crop": "soy"}}}
    assert names(search(admin, **asked)) == ["0-5.png"]

    (archive / "copy.png").write_bytes((archive / "0-0.png").read_bytes())
    ingest(project, archive)
    assert set(names(search(admin, **asked))) == {"0-5.png", "copy.png"}

    (archive / "0-5.png").unlink()
    ingest(project, archive)
    assert names(search(admin, **asked)) == ["copy.png"]


def test_a_report_counts_unasked_and_the_thesaurus_brings_its_words_and_weather(survey, admin):
    upload(admin, "reports", "scout.txt", "2026年7月14日，东北片区发现条斑病。西北片区未见锈病。")
    admin.call("projects/survey/thesaurus/", term="条斑病", synonyms=["leaf streak"], circumstances="humidity above 80")
    admin.call("projects/survey/thesaurus/", term="玉米", synonyms=["maize"])

    result = next(one for one in search(admin, text="leaf streak", top=60) if number(one["name"]) == 46)
    assert result["why"][1:] == ["humidity above 80 (90)", "3 days from the report scout.txt, in 东北片区"]
    assert "reports" not in search(admin, text="锈病")[0]["parts"]
    assert len(search(admin, filters={"attributes": {"crop": "Maize"}}, top=60)) == 30


def test_a_point_stands_for_the_image_there_and_a_bad_example_is_left_out(survey, project, expert):
    assert names(search(expert, point=[125.0351, 44.5]))[0] == "3-3.png"
    assert "no imagery" in expert.try_post("projects/survey/search/", point=[0, 0]).json()["detail"]

    first, second = (result["item"] for result in search(expert, point=[125.035, 44.5], top=2))
    results = search(expert, like=[first], unlike=[second], top=59)
    assert len(results) == 59 and second not in [result["item"] for result in results]


def test_weights_are_set_and_learned(survey, expert):
    url = "/api/v1/projects/survey/weights/"
    expert.put(url, {"metadata": 0.9, "sources": {"weather": 0}}, "application/json")
    assert {number(name) for name in names(search(expert, text="tanks", context=[MID_JULY], top=10))} == {
        *range(40, 50)
    }
    assert expert.try_post("projects/survey/weights/learn/").status_code == 400

    query = expert.new_query(SENTENCE)
    expert.vote(query, expert.claim(query, 60), lambda name: "yes" if number(name) % 2 else "no")
    learned = expert.call("projects/survey/weights/learn/")
    assert learned["learned_from"] == 60 and max(learned["sources"], key=learned["sources"].get) == "attributes"

    expert.post("/projects/survey/search/weights/", {"usual": ""})
    assert expert.get(url).json()["metadata"] == 0.4


def test_the_map_shows_what_passes_the_filters_with_the_zones_and_labels(survey, expert):
    query = expert.new_query()
    expert.vote(query, expert.claim(query, 60), lambda name: "yes" if number(name) == 41 else "no")
    shown = expert.call("projects/survey/map/", text="tanks", filters=MID_JULY, box=[125.31, 44, 125.45, 45])

    kinds = [feature["properties"] for feature in shown["features"]]
    assert [one["name"] for one in kinds if one["kind"] == "zone"] == ["东北片区"]
    assert sum(one["kind"] == "footprint" for one in kinds) == 5
    assert [one["match"] for one in kinds if one["kind"] == "label"] == [True, False, False, False, False]


def test_the_page_narrows_a_search_and_labels_it_as_it_was_understood(survey, expert):
    url = "/projects/survey/search/"
    fields = dict(expert.get(url, {"text": SENTENCE}).context["fields"])
    page = expert.get(url, {**fields, "how": "only", "by": "humidity", "least": "80", "most": ""}, follow=True)
    assert len(page.context["results"]) == 25

    for _ in range(2):
        expert.post("/projects/survey/label/new/", dict(page.context["fields"]))
    query = Query.objects.get()
    assert (query.filters, query.context[0]["zones"]) == ({"ranges": {"humidity": [80, None]}}, ["东北片区"])

    mistaken = expert.get(url, {"text": "tanks", "how": "only", "by": "zone", "value": "<b>"}, follow=True)
    assert "no zone named &lt;b&gt;" in mistaken.text and mistaken.context["terms"]


def test_the_command_takes_filters_and_context(survey, capsys):
    call_command("search", "survey", "tanks", "--only", "date=2026-07-14..2026-07-14", "--prefer", "crop=水稻", "--why")
    _, name, why = capsys.readouterr().out.strip().split("\t")
    assert name == "3-43.png" and "crop is 玉米, not 水稻" in why


def test_a_querys_labels_stay_in_its_search_when_its_words_come_to_be_read_otherwise(survey, admin):
    query = admin.new_query("北坡的条斑病")
    admin.vote(query, admin.claim(query, 4), "no")

    admin.call("projects/survey/thesaurus/", term="条斑病", synonyms=["leaf streak"])
    slope = {"type": "Feature", "properties": {"name": "北坡"}, "geometry": box(125, 125.1)}
    upload(
        admin, "tables", "slope.geojson", json.dumps({"type": "FeatureCollection", "features": [slope]}), in_use=True
    )

    for text, count in (("北坡的条斑病", 4), ("条斑病", 4), ("tanks", 0)):
        assert [result["label"] for result in search(admin, text=text, top=60)].count(False) == count
        shown = admin.call("projects/survey/map/", text=text)["features"]
        assert sum(feature["properties"]["kind"] == "label" for feature in shown) == count


def test_a_query_keeps_the_days_that_its_words_meant_when_it_was_made(survey, project, expert, monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: datetime(2026, 6, 17, tzinfo=UTC))
    query = Query.objects.get(id=expert.new_query("tanks last week"))

    monkeypatch.setattr(timezone, "now", lambda: datetime(2026, 7, 22, tzinfo=UTC))
    circumstances = finder_of(query, project.vector_set).circumstances
    assert "within the dates" in circumstances.why(project.items.get(name="0-10.png").id)


def test_a_zone_that_is_only_a_column_filters_and_places_weather_and_reports(archive, admin):
    rows = "".join(f"{n % 5}-{n}.png,{JUNE + timedelta(n)},{'东北片区' if n % 2 else '西北片区'}\n" for n in range(60))
    upload(admin, "tables", "files.csv", f"file,date,zone\n{rows}", in_use=True)
    rows = "".join(f"{JUNE + timedelta(n)},东北片区,90\n{JUNE + timedelta(n)},西北片区,50\n" for n in range(60))
    upload(admin, "tables", "weather.csv", f"date,zone,humidity\n{rows}", in_use=True)
    upload(admin, "reports", "scout.txt", "2026年7月14日，东北片区发现条斑病。")

    results = {number(one["name"]): one for one in search(admin, text=SENTENCE, top=60)}
    assert results[43]["why"][2:] == [
        "zone is 东北片区",
        "similar weather (humidity 90)",
        "at the time of the report scout.txt, zone is 东北片区",
    ]
    assert results[42]["parts"]["reports"] < results[47]["parts"]["reports"]

    page = admin.get("/projects/survey/search/", {"how": "only", "by": "zone", "value": "东北片区"}, follow=True)
    assert sorted(map(number, names(page.context["results"]))) == list(range(1, 60, 2))


def test_a_point_with_no_imagery_is_dropped_from_the_page(survey, expert):
    page = expert.get("/projects/survey/search/", {"text": "tanks", "point": [0, 0]})
    assert "no imagery at that point" in page.text and page.context["results"]
    assert page.context["fields"] == [("text", "tanks")]


def test_a_new_text_on_the_page_brings_its_own_crop(survey, expert):
    old = {"was": "玉米 条斑病", "context": json.dumps([{**MID_JULY, "attributes": {"crop": ["玉米"]}}])}
    page = expert.get("/projects/survey/search/", {"text": "水稻倒伏", **old}, follow=True)
    assert page.context["sought"]["context"] == [{**MID_JULY, "attributes": {"crop": ["水稻"]}}]


@pytest.mark.parametrize("text", ["7月中旬", "东北片区"])
def test_a_text_that_is_only_a_date_or_a_zone_gives_a_term_that_can_be_removed(survey, expert, text):
    url = "/projects/survey/search/"
    [(_, without)] = expert.get(url, {"text": text}).context["terms"]
    assert not expert.get(url + without).context["terms"]


def test_an_unusable_item_leaves_filtered_search_and_the_map_and_comes_back(survey, expert):
    asked = {"text": "tanks", "filters": MID_JULY}
    query = expert.new_query(**asked)
    best = expert.claim(query, 1)

    for seq, (verdict, count) in enumerate([("unusable", 9), ("withdrawn", 10)]):
        expert.vote(query, best, verdict, seq=seq)
        assert len(search(expert, **asked, top=count)) == len(search(expert, **asked)) == count
        shown = expert.call("projects/survey/map/")["features"]
        assert sum(feature["properties"]["kind"] == "footprint" for feature in shown) == 50 + count
