import io
from datetime import UTC, date, datetime

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from retrieval.imagery.fields import COLOUR
from retrieval.imagery.infrared import NDVI_COLOURS
from tests.samples import noise, write_raster
from tests.workbench.conftest import ingest, run_jobs
from tests.workbench.test_outlines import field
from workbench.catalog.models import Cutting, Scene
from workbench.catalog.outlines import set_outlines
from workbench.maps.tiles import draw_tile
from workbench.projects.projects import create_project


def write_flat(path, levels, *, width=100, east=0):
    """Red, green, blue and near-infrared, 100 pixels high, and `east` pixels from the first scene's corner."""
    values = np.tile(np.array(levels, np.uint8)[:, None, None], (1, 100, width))
    write_raster(path, values, corner=(500_000 + 10 * east, 5_000_000), photometric="minisblack")


@pytest.fixture
def items(project, tmp_path):
    """May has two tiles side by side, and June two that each hold half of May's first. One more has no infrared."""
    folder = tmp_path / "scenes"
    write_flat(folder / "5-west.tif", (50, 90, 70, 150))
    write_flat(folder / "5-east.tif", (200, 90, 70, 200), east=100)
    write_flat(folder / "6-west.tif", (20, 20, 200, 60), east=-50)
    write_flat(folder / "6-east.tif", (50, 90, 200, 150), east=50)
    write_flat(folder / "7-far.tif", (9, 9, 9), east=5000)
    noise(0).save(folder / "8-photo.png")
    ingest(project, folder)

    for item in project.items.all():
        Scene.objects.filter(chips=item.chip).update(taken=datetime(2024, int(item.name[0]), 1, tzinfo=UTC))
    return {item.name[:-4]: item for item in project.items.all()}


def ask(actor, item, **look):
    return actor.get(f"/api/v1/items/{item.id}/look/", look)


def colour(actor, item, across=0.5, **look):
    reply = ask(actor, item, **look)
    assert reply.status_code == 200, reply.content
    image = Image.open(io.BytesIO(reply.content))
    return pytest.approx(image.getpixel((round(across * image.width), image.height // 2)), abs=14)


def test_colours_are_the_same_for_the_same_values_in_any_scene(items, annotator):
    assert colour(annotator, items["5-west"], colours="ndvi") == NDVI_COLOURS[0.5]
    assert colour(annotator, items["5-east"], colours="ndvi") == NDVI_COLOURS[0]

    may, june, dark = (colour(annotator, items[name], colours="false") for name in ("5-west", "6-east", "6-west"))
    assert may.expected == june.expected != dark.expected


def test_other_dates_are_whole_passes_warped_to_the_chip(items, annotator):
    own, june = annotator.read(f"items/{items['5-west'].id}/dates/")["dates"]
    assert (own["day"], own["is_own"], june["day"], june["is_own"]) == ("2024-05-01", True, "2024-06-01", False)

    assert colour(annotator, items["5-west"], 0.42, scene=june["scene"]) == (20, 20, 200)
    assert colour(annotator, items["5-west"], 0.58, scene=june["scene"]) == (50, 90, 200)
    assert colour(annotator, items["5-west"], 0.58, scene=june["scene"], colours="ndvi") == NDVI_COLOURS[0.5]
    assert len(annotator.read(f"items/{items['8-photo'].id}/dates/")["dates"]) == 1


def test_the_surroundings_are_of_the_same_day_with_the_chip_outlined(items, annotator):
    seen = [colour(annotator, items["5-west"], across, around=True) for across in (0.3, 1 / 3, 0.5, 0.8)]
    assert seen == [(0, 0, 0), COLOUR, (50, 90, 70), (200, 90, 70)]


def test_an_item_says_why_it_has_no_such_look(items, annotator, project, tmp_path):
    for name, look, cause in (
        ("7-far", {"colours": "false"}, "No near-infrared"),
        ("8-photo", {"colours": "ndvi"}, "No near-infrared"),
        ("7-far", {"around": True}, "Nothing lies around"),
        ("8-photo", {"around": True}, "Nothing lies around"),
        ("7-far", {"scene": items["5-west"].chip.scene_id}, "No data here"),
        ("8-photo", {"scene": items["5-west"].chip.scene_id}, "not one of this item's dates"),
    ):
        reply = ask(annotator, items[name], **look)
        assert reply.status_code == 409 and cause in reply.json()["detail"]

    (tmp_path / "scenes/5-west.tif").unlink()
    reply = ask(annotator, items["5-west"], colours="ndvi")
    assert reply.status_code == 410 and str(tmp_path) not in reply.text


def test_a_project_offers_only_its_own_looks_and_scenes(items, owner, tmp_path):
    other = create_project(name="other")
    assert not any(owner.read("projects/other/looks/").values())
    assert all(owner.read("projects/survey/looks/").values())

    write_flat(tmp_path / "other/wide.tif", (1, 2, 3), width=600)
    ingest(other, tmp_path / "other")
    assert owner.read("projects/other/looks/") == {"infrared": False, "surroundings": True, "dates": False}
    assert ask(owner, items["5-west"], scene=other.scenes.get().id).status_code == 409


def test_a_table_dates_the_scenes_that_have_no_date_for_the_looks_and_the_map(items, project, admin):
    Scene.objects.update(taken=None)
    table = SimpleUploadedFile("dates.csv", b"file,date\n5-west.tif,2024-08-01\n6-east.tif,2024-06-01\n")
    admin.post("/api/v1/projects/survey/tables/", {"files": table, "in_use": True})

    dates = admin.read(f"items/{items['5-west'].id}/dates/")["dates"]
    assert [one["day"] for one in dates] == ["2024-06-01", "2024-08-01", None]

    tiles = (draw_tile(project, 0, 0, 0, start=None, end=date(2024, month, 1)) for month in (5, 6))
    assert [bool(tile.image.getbbox()) for tile in tiles] == [False, True]


def test_a_photo_that_was_cut_has_no_other_dates_and_is_no_tile(project, expert, tmp_path):
    Cutting.objects.create(project=project, size=512, most_megapixels=1)
    write_flat(tmp_path / "scenes/under.tif", (50, 90, 70))
    exif = Image.Exif()
    exif[0x8825] = {1: "N", 2: (45, 9, 0), 3: "E", 4: (9, 0, 20)}
    noise(0, (1024, 1024)).save(tmp_path / "scenes/drone.jpg", exif=exif)
    ingest(project, tmp_path / "scenes")

    chip = project.items.get(name="drone.jpg#0,0")
    assert [date["name"] for date in expert.read(f"items/{chip.id}/dates/")["dates"]] == ["drone.jpg"]
    assert not expert.read("projects/survey/looks/")["dates"]


def test_a_field_is_outlined_on_every_look(project, items, expert):
    set_outlines(project=project, outlines={"plot": field((20, 20), (80, 20), (80, 80), (20, 80))})
    run_jobs()
    item = project.items.get(retired=False, name__startswith="5-west")
    june = expert.read(f"items/{item.id}/dates/")["dates"][1]["scene"]

    for look, across in (({"colours": "false"}, 1), ({"scene": june}, 1), ({"around": True, "scene": june}, 3)):
        image = np.asarray(Image.open(io.BytesIO(ask(expert, item, **look).content)), int)
        yellow = np.argwhere(np.abs(image - COLOUR).max(axis=2) < 90) / len(image) - 0.5
        reach = 30 / item.chip.width / across
        assert [*yellow.min(axis=0), *yellow.max(axis=0)] == pytest.approx([-reach, -reach, reach, reach], abs=0.02)
