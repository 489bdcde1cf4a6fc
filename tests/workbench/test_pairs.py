import io
import json
import os

import numpy as np
import pytest
import rasterio
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from rasterio import warp
from rasterio.io import MemoryFile
from shapely.geometry import Point, box, mapping, shape

from retrieval.encoders import Encoder
from tests.samples import RED, ground, write_images, write_pairs, write_scene
from tests.workbench.conftest import ingest, names, rows_in, run_jobs
from tests.workbench.test_context import upload
from workbench.catalog.models import Item, Pair
from workbench.catalog.redoing import set_cutting
from workbench.jobs.models import State
from workbench.operations.management.commands.verify import CHECKS
from workbench.pairs.switching import set_pairs
from workbench.projects.projects import create_project

pytestmark = pytest.mark.storage

CORNER = (500_000, 5_000_000)


@pytest.fixture
def encoded(monkeypatch):
    """How many images have been through the encoder."""
    counts, encode = [], Encoder.encode_with_tokens
    monkeypatch.setattr(
        Encoder, "encode_with_tokens", lambda self, pixels: counts.append(len(pixels)) or encode(self, pixels)
    )
    return counts


@pytest.fixture
def pairs(project, tmp_path):
    write_pairs(tmp_path / "pairs/north", 8)
    assert ingest(project, tmp_path / "pairs").state == State.DONE
    project.refresh_from_db()
    return tmp_path / "pairs"


@pytest.fixture
def dates(project, tmp_path):
    """128 pixels of 10 m, in chips of 64. A house covers the top left chip from 2020 on."""
    set_cutting(project=project, size=64)
    set_pairs(project=project, of_pairs=True)
    for year in (2018, 2020):
        write_scene(tmp_path / f"dates/{year}-06-01.tif", ground(0, 128, house=(0, 0) if year > 2018 else None))
    return tmp_path / "dates"


def live(project):
    return sorted(project.items.filter(retired=False).values_list("name", flat=True))


def search(person, text="any change", **more):
    return person.call("projects/survey/search/", text=text, **more)


def found(person, text="any change", **more):
    return names(search(person, text, **more)["results"])


def picture(person, item, suffix=""):
    reply = person.get(f"/api/v1/items/{item}/{suffix or 'image/'}")
    assert reply.status_code == 200, reply.content
    return np.asarray(Image.open(io.BytesIO(reply.content))).astype(int)


def faults(project):
    return [fault for check in CHECKS for fault in check(project)]


def in_degrees(x, y):
    (longitude,), (latitude,) = warp.transform("EPSG:32632", "EPSG:4326", [CORNER[0] + 10 * x], [CORNER[1] - 10 * y])
    return longitude, latitude


def test_matching_folders_make_pairs_and_the_rest_is_listed(project, admin, tmp_path, encoded):
    write_pairs(tmp_path / "set", 3, sides=("Before", "after"))
    write_images(tmp_path / "set", ["after/lone.png", "masks/0.png"])
    ingest(project, tmp_path / "set")

    assert live(project) == ["0.png", "1.png", "2.png"] and sum(encoded) == 6
    unmatched = admin.read("projects/survey/pairs/unmatched/")["results"]
    assert sorted(row["path"] for row in unmatched) == ["after/lone.png", "masks/0.png"]
    assert "masks/0.png" in admin.get("/projects/survey/imagery/pairs/").text

    write_images(tmp_path / "set", ["Before/lone.png"], first_seed=9)
    ingest(project, tmp_path / "set")
    assert "lone.png" in live(project) and sum(encoded) == 8

    other = create_project(name="other")
    ingest(other, tmp_path / "set")
    assert live(other) == live(project) and sum(encoded) == 8
    assert not faults(admin.person.memberships.get().project)


def test_pairs_go_through_the_queue_the_disputes_and_the_export(pairs, admin, annotator, teammate, tmp_path):
    assert set(found(admin)[-2:]) == {"north/3.png", "north/7.png"} == set(found(admin, "no change")[:2])

    query = admin.new_query("houses built where trees stood", overlap=2)
    annotator.vote(query, annotator.claim(query), "yes")
    teammate.vote(query, teammate.claim(query), lambda name: "no" if name == "north/3.png" else "yes")
    (dispute,) = admin.read("projects/survey/disputes/")["results"]
    assert "north/3.png" in admin.get("/projects/survey/review/").text
    admin.call(f"disputes/{dispute['id']}/resolve/", verdict="no")
    assert found(admin, "houses built where trees stood")[-1] == "north/3.png"

    rows = rows_in(admin.export(tmp_path / "out") / "labels.jsonl")
    row = next(row for row in rows if not row["match"])
    assert (len(rows), row["name"], row["before"]["path"], row["path"]) == (
        8,
        "north/3.png",
        "north/A/3.png",
        "north/B/3.png",
    )


def test_a_pair_shows_both_dates_and_where_they_differ(pairs, project, annotator, expert):
    item = project.items.get(name="north/0.png").id
    both, before, after = (picture(annotator, item, f"image/?side={side}") for side in ("", "before", "after"))
    assert both.shape[1] > 2 * both.shape[0] and np.allclose(both[20, both.shape[1] // 2 + 20], RED, atol=12)
    assert np.allclose(after[8, 8], RED, atol=12) and not np.allclose(before[8, 8], RED, atol=40)

    heat = picture(annotator, item, "change/?side=after")
    assert np.ptp(heat[8, 8]) > 100 > 30 > np.ptp(heat[60, 60])
    assert picture(expert, item, "heat/?text=houses").shape == both.shape
    assert annotator.read(f"items/{item}/sides/")["before"] == {"name": "north/A/0.png", "date": ""}
    assert annotator.get(f"/api/v1/items/{Pair.objects.get(item=item).before_id}/image/").status_code == 404


def test_search_shows_its_reading_and_takes_a_correction_and_examples(pairs, project, expert):
    assert search(expert, "houses were torn down")["reading"] == {"was": "houses", "now": "", "is_still": False}
    page = expert.get("/projects/survey/search/", {"earlier": "trees", "later": "<b>"}, follow=True).text
    assert 'name="earlier" value="trees"' in page and 'name="later" value="&lt;b&gt;"' in page

    assert set(found(expert, "", like=[project.items.get(name="north/1.png").id])[:2]) == {"north/1.png", "north/5.png"}
    image = SimpleUploadedFile("a.png", (pairs / "north/B/2.png").read_bytes())
    example = expert.post("/api/v1/projects/survey/examples/", {"image": image}).json()["id"]
    assert found(expert, "", examples=[example])[0] in ("north/2.png", "north/6.png")


def test_a_pair_keeps_its_labels_through_a_move_and_loses_them_to_another_image(pairs, project, expert):
    query = expert.new_query()
    expert.vote(query, expert.claim(query), "yes")
    (pairs / "north").rename(pairs / "south")
    ingest(project, pairs)
    assert sorted(expert.labels(query)) == live(project) == [f"south/{number}.png" for number in range(8)]

    ground(99).save(pairs / "south/A/0.png")
    (pairs / "south/B/1.png").unlink()
    ingest(project, pairs)
    assert names(expert.claim(query)) == ["south/0.png"] and "south/1.png" not in found(expert)
    assert len(expert.labels(query)) == 8 and not faults(project)


def test_a_table_of_files_may_name_the_pairs(pairs, admin):
    upload(admin, "tables", "files.csv", "file,farm\nnorth/1.png,Ash\nnorth/B/2.png,Ash\nnorth/3.png,Elm", in_use=True)
    assert sorted(found(admin, filters={"attributes": {"farm": ["Ash"]}})) == ["north/1.png", "north/2.png"]


def test_a_table_joins_one_file_to_several_and_names_its_bad_rows(project, admin, tmp_path, encoded):
    ingest(project, write_images(tmp_path / "flat", ["a.png", "b.png", "c.png", "d.png"]))
    table = SimpleUploadedFile("p.csv", b"before;after;name\na.png;b.png;first\nA.PNG;c;\na.png;z.png;\n")
    assert admin.post("/api/v1/projects/survey/pairs/", {"table": table}).status_code == 202
    run_jobs()

    state = admin.read("projects/survey/pairs/")
    assert live(project) == ["a.png..c.png", "first"] and sum(encoded) == 4
    assert (state["of_pairs"], state["unmatched_files"], state["unmatched_lines"]) == (True, 1, [4])

    admin.call("projects/survey/pairs/", of_pairs=False)
    run_jobs()
    assert live(project) == sorted(found(admin)) == ["a.png", "b.png", "c.png", "d.png"]


def test_a_table_joins_files_whose_folders_come_one_after_the_other(project, admin, tmp_path):
    admin.post("/api/v1/projects/survey/pairs/", {"table": SimpleUploadedFile("p.csv", b"before,after\na.png,b.png")})
    for seed, name in enumerate("ab"):
        ingest(project, write_images(tmp_path / name, [f"{name}.png"], first_seed=seed))
    assert live(project) == ["a.png..b.png"]


def test_before_and_after_may_each_be_added_by_itself(project, tmp_path):
    set_pairs(project=project, of_pairs=True)
    write_pairs(tmp_path / "set", 2, sides=("before", "after"))
    for folder in ("set/before", "set/after"):
        ingest(project, tmp_path / folder)
    assert live(project) == ["0.png", "1.png"] and not faults(project)


def test_labelled_single_images_are_never_turned_into_pairs(project, query, admin, tmp_path):
    write_pairs(tmp_path / "pairs", 2)
    assert "Add it to a new project" in ingest(project, tmp_path / "pairs").error
    assert admin.try_post("projects/survey/pairs/").status_code == 409
    assert len(live(project)) == 60


@pytest.mark.parametrize("paths", [("2018.tif", "2020.tif"), ("before/x.tif", "after/x.tif")])
def test_scenes_in_other_projections_and_resolutions_are_cut_into_matching_chips(paths, project, admin, tmp_path):
    set_cutting(project=project, size=64)
    set_pairs(project=project, of_pairs=True)
    earlier = write_scene(tmp_path / "scenes" / paths[0], ground(0, 128, house=(0.25, 0.25)))
    with rasterio.open(earlier) as source:
        transform, width, height = warp.calculate_default_transform(
            source.crs, "EPSG:3857", 128, 128, *source.bounds, resolution=5
        )
        values = np.zeros((3, height, width), np.uint8)
        warp.reproject(rasterio.band(source, [1, 2, 3]), values, dst_transform=transform, dst_crs="EPSG:3857")
    place = {"crs": "EPSG:3857", "pixel": 5, "corner": (transform.c, transform.f)}
    write_scene(tmp_path / "scenes" / paths[1], np.moveaxis(values, 0, -1), **place)
    ingest(project, tmp_path / "scenes")

    assert [name.rpartition("#")[2] for name in live(project)] == ["0,0", "0,64", "64,0", "64,64"]
    for item in project.items.all():
        before, after = (picture(admin, item.id, f"image/?side={side}") for side in ("before", "after"))
        assert np.abs(before - after).mean() < 4 < np.abs(before - np.roll(after, 2, axis=1)).mean()
    assert picture(admin, item.id, "look/?around=1").shape[1] > 1500 and not faults(project)


def test_a_new_date_encodes_only_itself_and_a_search_chooses_its_pairs(dates, project, expert, tmp_path, encoded):
    ingest(project, dates)
    first, encoded[:] = set(project.items.values_list("id", flat=True)), []
    write_scene(
        tmp_path / "later/2022-06-01.tif", ground(1, 128).crop((64, 0, 128, 128)), corner=(CORNER[0] + 640, CORNER[1])
    )
    ingest(project, tmp_path / "later")

    def spans(text="any change", **more):
        return sorted((name[:4], name[16:20]) for name in found(expert, text, **more))

    assert sum(encoded) == 2 and first < set(project.items.filter(retired=False).values_list("id", flat=True))
    assert spans() == [("2018", "2020")] * 4 + [("2020", "2022")] * 2
    assert spans(filters={"start": "2019-01-01"}) == [("2020", "2022")] * 2
    assert spans("houses built from 2018 to 2022") == [("2018", "2020")] * 2 + [("2018", "2022")] * 2
    assert spans() == [("2018", "2020")] * 4 + [("2020", "2022")] * 2

    east = mapping(box(*in_degrees(70, 120), *in_degrees(120, 10)))
    query = expert.new_query("houses", filters={"end": "2023-01-01", "region": east})
    assert [name[:20] for name in names(expert.claim(query))] == ["2018-06-01.tif..2022"] * 2
    assert len(expert.claim(expert.new_query("sheds"))) == 6 and sum(encoded) == 2
    assert search(expert, point=in_degrees(10, 10))["like"] == [
        project.items.get(name__endswith="2020-06-01.tif#0,0").id
    ]


def test_a_typed_date_leaves_the_verbs_and_must_span_both_images(dates, project, expert):
    ingest(project, dates)
    reply = search(expert, "houses built and trees removed in June 2020")
    assert (reply["reading"]["was"], reply["reading"]["now"]) == ("trees", "houses")
    assert not reply["results"] and "Both images" in reply["notice"]


def test_scenes_keep_their_grid_and_labels_when_all_are_copied_or_moved(dates, project, expert):
    ingest(project, dates)
    query = expert.new_query()
    expert.vote(query, expert.claim(query), "yes")
    write_scene(dates / "2016-06-01.tif", ground(4, 96), pixel=20, corner=(CORNER[0] - 100, CORNER[1] + 100))
    ingest(project, dates)
    items = set(project.items.filter(retired=False))

    for scene in list(dates.iterdir()):
        os.utime(scene, (0, 0))
    ingest(project, dates)
    assert set(project.items.filter(retired=False)) == items

    for scene in list(dates.iterdir()):
        scene.rename(dates / f"town-{scene.name}")
    ingest(project, dates)
    assert set(project.items.filter(retired=False)) == items and set(expert.labels(query)) < set(live(project))


def test_one_scene_pairs_with_a_mosaic_and_undated_or_distant_ones_are_listed(dates, project, admin):
    (dates / "2018-06-01.tif").unlink()
    for x in (0, 64):
        write_scene(
            dates / f"2018/{x}.tif", ground(0, 128).crop((x, 0, x + 64, 128)), corner=(CORNER[0] + 10 * x, CORNER[1])
        )
    write_scene(dates / "undated.tif", ground(2, 128))
    write_scene(dates / "far-2019.tif", ground(3, 128), corner=(600_000, 5_000_000))
    ingest(project, dates)

    causes = {row["path"]: row["problem"] for row in admin.read("projects/survey/pairs/unmatched/")["results"]}
    assert len(live(project)) == 4 and len(causes) == 2
    assert "no date" in causes["undated.tif"] and "No scene of another date" in causes["far-2019.tif"]


def test_a_change_map_has_the_change_at_its_place(dates, project, expert):
    ingest(project, dates)
    inside, outside = in_degrees(30, 30), in_degrees(100, 100)

    def download(**asked):
        reply = expert.try_post("projects/survey/change-map/", **asked)
        assert reply.status_code == 200, reply.content
        return b"".join(reply)

    (feature,) = json.loads(download(text="any change"))["features"]
    assert shape(feature["geometry"]).contains(Point(inside)) and feature["properties"]["before"] == "2018-06-01"
    with MemoryFile(download(text="any change", kind="geotiff")) as file, file.open() as raster:
        (score, is_over), (_, is_other_over) = raster.sample([inside, outside])
    assert (score, is_over, is_other_over) == (pytest.approx(feature["properties"]["score"]), 1, 0)

    south = mapping(box(*in_degrees(10, 120), *in_degrees(120, 70)))
    assert len(json.loads(download(text="any change", threshold=0, filters={"region": south}))["features"]) == 2

    query = expert.new_query()
    expert.vote(query, expert.claim(query), lambda name: "yes" if name.endswith("#64,64") else "no")
    (feature,) = json.loads(download(query=query))["features"]
    assert shape(feature["geometry"]).contains(Point(outside)) and feature["properties"]["label"] is True


def test_a_change_map_of_unplaced_pairs_says_so(pairs, expert):
    assert "No pair has a place" in expert.try_post("projects/survey/change-map/", text="houses").json()["detail"]
    assert not Item.objects.filter(kind=Item.Kind.SIDE).exists()
