"""Clouds, world files, large photos and the edges of scenes."""

import io

import numpy as np
import pytest
import rasterio
from django.core.management import call_command
from PIL import Image

from tests.product_samples import place_by_world_file, write_safe
from tests.samples import noise, terrain, write_images, write_raster
from tests.workbench.conftest import ingest
from tests.workbench.test_rasters import live, put
from workbench.catalog.archives import skipped_files
from workbench.catalog.images import picture_of
from workbench.catalog.models import Cutting, VectorSet


def corners(admin):
    return sorted(name.partition("#")[2] for name in live(admin))


def test_clouded_chips_are_left_out_counted_and_brought_back_with_their_labels(project, admin, tmp_path):
    Cutting.objects.create(project=project, size=48)
    ingest(project, write_safe(tmp_path))
    query = admin.new_query()
    admin.vote(query, admin.claim(query), "yes")
    assert corners(admin) == ["0,48", "48,0", "48,48"]
    assert "1 clouded chip left out" in admin.get("/projects/survey/imagery/").text

    put(admin, "projects/survey/cutting/", size=48, most_cloud=10)
    assert (corners(admin), admin.read("projects/survey/cutting/")["clouded"]) == (["0,48", "48,48"], 2)

    put(admin, "projects/survey/cutting/", size=256)
    assert "more cloud" in skipped_files(project).get().problem

    put(admin, "projects/survey/cutting/", size=48, most_cloud=100)
    assert (len(live(admin)), admin.read("projects/survey/cutting/")["clouded"]) == (4, 0)
    assert len(set(admin.labels(query)) & set(live(admin))) == 3


def test_a_mended_world_file_moves_the_same_item_and_tells_the_caches(project, admin, tmp_path):
    (image := tmp_path / "maps/a.jpg").parent.mkdir()
    noise(0).save(image)
    place_by_world_file(image, ".jgw", east=100_000)
    ingest(project, image.parent)
    before, revision = live(admin)["a.jpg"], VectorSet.objects.get().vacancy_revision

    place_by_world_file(image, ".jgw")
    ingest(project, image.parent)
    after = live(admin)["a.jpg"]
    assert after["id"] == before["id"] and VectorSet.objects.get().vacancy_revision > revision
    assert after["footprint"]["coordinates"][0][0][0] == project.scenes.get().west == pytest.approx(9)


def test_a_world_file_that_lacks_its_prj_is_named_unless_its_image_has_a_place(project, admin, tmp_path):
    folder = write_raster(tmp_path / "maps/placed.tif", terrain(1, 24, 24)).parent
    write_images(folder, ["a.jpg", "b.tif"])
    for name, suffix in {"placed.tif": ".tfw", "a.jpg": ".jgw", "b.tif": ".tfw"}.items():
        place_by_world_file(folder / name, suffix)
        (folder / name).with_suffix(".prj").unlink()
    ingest(project, folder)
    assert sorted(live(admin)) == ["a.jpg", "b.tif", "placed.tif"]
    assert {file.path: ".prj" in file.problem for file in skipped_files(project)} == {"a.jgw": True, "b.tfw": True}

    place_by_world_file(folder / "a.jpg", ".jgw")
    ingest(project, folder)
    assert live(admin)["a.jpg"]["footprint"] and skipped_files(project).get().path == "b.tfw"


def test_a_scene_that_cannot_be_where_it_says_has_no_place(project, admin, tmp_path):
    folder = write_raster(tmp_path / "scenes/metres.tif", terrain(1, 24, 24), crs="EPSG:4326").parent
    with rasterio.open(write_raster(folder / "nowhere.tif", terrain(1, 24, 24, seed=1), crs=None), "r+") as scene:
        scene.crs = "EPSG:32632"
    write_raster(folder / "globe.tif", terrain(1, 73, 144), crs="EPSG:4326", pixel=2.5, corner=(-181.25, 91.25))
    ingest(project, folder)

    placed = {name: bool(row["footprint"]) for name, row in live(admin).items()}
    assert placed == {"metres.tif": False, "nowhere.tif": False, "globe.tif": True}


def test_only_a_photo_above_the_limit_is_cut_and_it_keeps_its_time(project, admin, tmp_path):
    Cutting.objects.create(project=project, size=512, most_megapixels=1)
    large, dated, turned = noise(0, (1024, 1024)), Image.Exif(), Image.Exif()
    dated.get_ifd(0x8769)[0x9003], turned[0x0112] = "2024:07:15 14:30:00", 6
    (folder := tmp_path / "photos").mkdir()
    for name, options in {"a.jpg": {"exif": dated}, "b.png": {}, "c.tif": {}, "turned.jpg": {"exif": turned}}.items():
        large.save(folder / name, **options)
    noise(1, (1000, 1000)).save(folder / "ordinary.jpg")
    ingest(project, folder)

    rows = live(admin)
    assert len(rows) == 14 and {"ordinary.jpg", "turned.jpg", "c.tif#512,512"} < set(rows)
    assert rows["a.jpg#0,512"]["taken"] == "2024-07-15T14:30:00Z"
    assert Image.open(io.BytesIO(admin.get(rows["a.jpg#0,512"]["image"]).content)).size == (512, 512)
    assert np.array_equal(picture_of(project.items.get(name="b.png#512,0")), large.crop((512, 0, 1024, 512)))

    put(admin, "projects/survey/cutting/", size=512, most_megapixels=70)
    assert sorted(live(admin)) == sorted(path.name for path in folder.iterdir())
    call_command("verify")


def test_scenes_from_before_these_rules_keep_their_items(project, admin, tmp_path, monkeypatch):
    folder = write_raster(tmp_path / "scenes/a.tif", terrain(1, 256, 520)).parent
    noise(0, (1024, 1024)).save(folder / "b.jpg")
    with monkeypatch.context() as earlier:
        earlier.setattr("workbench.catalog.planning.SLIVER", 0)
        ingest(project, folder)
    project.scenes.update(keeps_cut=True)
    Cutting.objects.create(project=project, size=256, most_megapixels=1)

    write_raster(folder / "new.tif", terrain(1, 256, 520, seed=1))
    place_by_world_file(folder / "b.jpg", ".jgw")
    (folder / "b.prj").write_text("UTM 32")
    for path in folder.iterdir():
        path.touch()
    ingest(project, folder)
    assert sorted(live(admin)) == ["a.tif#0,0", "a.tif#256,0", "a.tif#264,0", "b.jpg", "new.tif#0,0", "new.tif#256,0"]
