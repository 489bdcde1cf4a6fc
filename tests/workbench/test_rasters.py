import io
import json

import numpy as np
import pytest
import rasterio
from django.core.management import call_command
from PIL import Image

from retrieval.encoders import Encoder
from tests.samples import noise, terrain, write_images, write_raster
from tests.workbench.conftest import ingest, names, run_jobs
from workbench.catalog import ingesting
from workbench.catalog.archives import skipped_files, start_ingest
from workbench.jobs.tasks import advance

CHIPS = ["a.tif#0,256", "a.tif#256,0", "a.tif#256,256", "a.tif#344,0", "a.tif#344,256"]


@pytest.fixture
def scenes(tmp_path):
    """One scene of 600 by 512 pixels, whose top left chip has no data."""
    values = terrain(4, 512, 600)
    values[:, :256, :256] = 0
    return write_raster(tmp_path / "scenes/a.tif", values, nodata=0).parent


def live(admin):
    return {row["name"]: row for row in admin.read("projects/survey/items/")["results"] if not row["retired"]}


def put(admin, path, **body):
    reply = admin.put(f"/api/v1/{path}", body, "application/json")
    run_jobs()
    return reply


def brightness(admin, url):
    return np.asarray(Image.open(io.BytesIO(admin.get(url).content))).mean()


def test_a_scene_is_cut_into_chips_that_keep_their_place_into_the_export(project, scenes, admin, tmp_path):
    ingest(project, scenes)
    assert sorted(live(admin)) == CHIPS

    query = admin.new_query()
    admin.vote(query, admin.claim(query), "yes")
    call_command("export", "survey", "--out", str(tmp_path))
    rows = {row["name"]: row for row in map(json.loads, (tmp_path / "labels.jsonl").read_text().splitlines())}

    assert rows["a.tif#0,256"]["window"] == [0, 256, 256, 256]
    assert rows["a.tif#0,256"]["footprint"]["coordinates"][0][0] == pytest.approx([9, 45.1304], abs=1e-3)
    call_command("verify")


def test_a_scene_goes_on_from_where_a_step_ended(project, scenes, admin, monkeypatch):
    monkeypatch.setattr(ingesting, "STEP_SECONDS", 0)
    monkeypatch.setattr(Encoder, "batch_size", 2)
    job = start_ingest(project=project, path=scenes)
    advance(job.id, job.kind)
    assert [admin.read(f"jobs/{job.id}/")[key] for key in ("done", "total")] == [2, 6]

    advance(start_ingest(project=project, path=scenes).id, "ingest")
    assert len(live(admin)) == 3
    run_jobs()
    assert sorted(live(admin)) == CHIPS


def test_cutting_again_loses_no_label_and_cutting_back_restores_the_items(project, scenes, admin):
    ingest(project, scenes)
    query = admin.new_query()
    admin.vote(query, admin.claim(query), "yes")

    put(admin, "projects/survey/cutting/", size=1280, unit="metres")
    assert {row["width"] for row in live(admin).values()} == {128}
    assert len(admin.labels(query)) == 5
    assert not set(admin.labels(query)) & set(live(admin))
    assert sorted(names(admin.claim(query, 100))) == sorted(live(admin))

    put(admin, "projects/survey/cutting/", size=256)
    assert sorted(admin.labels(query)) == sorted(live(admin)) == CHIPS
    call_command("verify")


def test_search_is_full_after_many_chips_have_been_retired(project, scenes, admin):
    call_command("ingest", "survey", str(scenes), "--chip", "24")
    call_command("ingest", "survey", str(scenes), "--chip", "256")

    assert sorted(names(admin.call("projects/survey/search/", text="tanks", top=5)["results"])) == CHIPS


def test_other_colours_keep_the_items_and_their_labels(project, scenes, admin):
    ingest(project, scenes)
    query, before = admin.new_query(), live(admin)
    admin.vote(query, admin.claim(query), "yes")
    (sensor,) = admin.read("projects/survey/sensors/")["results"]

    previewed = brightness(admin, f"/api/v1/sensors/{sensor['id']}/preview/?bands=4&low=0&high=30000")
    for stretch in ("low=0&high=1e300", "low=0&high=1e-60", "low=1&high=1.00000001"):
        assert admin.get(f"/api/v1/sensors/{sensor['id']}/preview/?bands=4&{stretch}").status_code == 400
    assert put(admin, f"sensors/{sensor['id']}/", bands=["9"]).status_code == 400
    assert put(admin, f"sensors/{sensor['id']}/", bands=["4"], low=[0], high=[30_000]).status_code == 200

    after = live(admin)
    assert sorted(admin.labels(query)) == sorted(after) == CHIPS
    assert after[CHIPS[0]]["image"] != before[CHIPS[0]]["image"]
    assert brightness(admin, after[CHIPS[0]]["image"]) == pytest.approx(previewed, abs=1)
    assert previewed == pytest.approx(255 * 1750 / 30_000, abs=1)
    assert len(admin.call("projects/survey/search/", text="tanks")["results"]) == 5


def test_dates_of_one_sensor_share_a_stretch(project, admin, tmp_path):
    write_raster(tmp_path / "dates/june.tif", terrain(4, 32, 32))
    write_raster(tmp_path / "dates/july.tif", terrain(4, 32, 32) // 2)
    ingest(project, tmp_path / "dates")

    june, july = (brightness(admin, live(admin)[name]["image"]) for name in ("june.tif", "july.tif"))
    assert june > 1.5 * july


def test_a_scene_that_is_empty_or_cut_short_is_listed_with_its_cause(project, admin, tmp_path):
    write_raster(tmp_path / "bad/empty.tif", np.zeros((1, 32, 32), np.uint16), nodata=0)
    write_raster(tmp_path / "bad/nowhere.tif", terrain(3, 32, 32), crs=None)
    short = write_raster(tmp_path / "bad/short.tif", terrain(4, 600, 600))
    short.write_bytes(short.read_bytes()[:2_000_000])
    write_raster(tmp_path / "bad/whole.tif", terrain(4, 32, 32))

    put(admin, "projects/survey/cutting/", size=2560, unit="metres")
    ingest(project, tmp_path / "bad")

    problems = {file.path: file.problem for file in skipped_files(project)}
    assert "no data" in problems["empty.tif"]
    assert "cut short" in problems["short.tif"]
    assert sorted(live(admin)) == ["nowhere.tif", "whole.tif"]


def test_odd_files_neither_fail_the_job_nor_get_lost(project, admin, tmp_path):
    folder = write_images(tmp_path / "odd", ["car_red.tif", "car_green.tif", "car_blue.tif"])
    noise(9).save(folder / "really_a_jpeg.tif", "JPEG")
    short = write_raster(folder / "short.tif", terrain(3, 900, 900).astype(np.uint8), tiled=True)
    short.write_bytes(short.read_bytes()[:2_000_000])
    with rasterio.open(write_raster(folder / "latin.tif", terrain(3, 32, 32)), "r+") as dataset:
        dataset.set_band_description(1, "RXd")
    (folder / "latin.tif").write_bytes((folder / "latin.tif").read_bytes().replace(b"RXd", b"R\xf6d"))

    assert ingest(project, folder).state == "done"
    assert [file.path for file in skipped_files(project)] == ["short.tif"]
    assert set(live(admin)) == {path.name for path in folder.iterdir()} - {"short.tif"}


def test_labels_outlive_a_further_band_and_swapped_names(project, admin, tmp_path):
    folder = tmp_path / "scenes"
    for seed, name in enumerate(["x_B02", "x_B03", "x_B04", "one", "two"]):
        write_raster(folder / f"{name}.tif", terrain(1, 1280, 1280, seed) if seed > 2 else terrain(1, 32, 32, seed))
    ingest(project, folder)
    query = admin.new_query()
    admin.vote(query, admin.claim(query, 100), lambda name: "yes" if name.startswith("one") else "no")

    write_raster(folder / "x_B08.tif", terrain(1, 32, 32))
    (folder / "x_B11.tif").write_bytes(b"junk")
    for old, new in [("one", "spare"), ("two", "one"), ("spare", "two")]:
        (folder / f"{old}.tif").rename(folder / f"{new}.tif")
    ingest(project, folder)

    assert len(live(admin)) == 51
    assert admin.labels(query) == {name: (name.startswith("two"), "annotator") for name in live(admin)}
    call_command("verify")


def test_reflectances_and_counts_do_not_share_a_stretch(project, admin, tmp_path):
    counts = terrain(3, 32, 32).astype(np.float32)
    counts[:, :4] = -9999
    write_raster(tmp_path / "floats/counts.tif", counts)
    write_raster(tmp_path / "floats/reflectance.tif", terrain(3, 32, 32).astype(np.float32) / 10_000)
    ingest(project, tmp_path / "floats")

    assert [100 < brightness(admin, row["image"]) < 180 for row in live(admin).values()] == [True, True]
