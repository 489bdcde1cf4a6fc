import io
import math
import shutil
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image

from tests.samples import write_raster
from tests.workbench.conftest import ingest
from workbench.catalog.models import Scene
from workbench.maps import layers, tiles
from workbench.maps.base_maps import base_map_of

RED, BLUE, CLEAR = (200, 40, 40, 255), (40, 40, 200, 255), (0, 0, 0, 0)
TEMPLATE = "https://tiles.example/{z}/{x}/{y}.png"


def write_square(path, colour, west):
    """0.04 degrees across from 45 north, with no data in its top left quarter."""
    values = np.tile(np.array(colour[:3], np.uint8)[:, None, None], (1, 400, 400))
    values[:, :200, :200] = 0
    write_raster(path, values, crs="EPSG:4326", pixel=1e-4, corner=(west, 45), nodata=0)


@pytest.fixture
def scenes(project, tmp_path):
    """A red scene of May, and a blue one of June that lies half over it."""
    write_square(tmp_path / "scenes/red.tif", RED, 9)
    write_square(tmp_path / "scenes/blue.tif", BLUE, 9.02)
    ingest(project, tmp_path / "scenes")
    for name, month in (("red", 5), ("blue", 6)):
        Scene.objects.filter(chips__items__name__startswith=name).update(taken=datetime(2024, month, 1, 23, tzinfo=UTC))
    return tmp_path / "scenes"


def tile_at(actor, longitude, latitude, z, **dates):
    x = (longitude + 180) / 360 * 2**z
    y = (1 - math.log(math.tan(math.pi / 4 + math.radians(latitude) / 2)) / math.pi) / 2 * 2**z
    reply = actor.get(f"/api/v1/projects/survey/tiles/{z}/{int(x)}/{int(y)}/", dates)
    assert reply.status_code == 200, reply.content
    return reply, Image.open(io.BytesIO(reply.content)).getpixel((int(x % 1 * 256), int(y % 1 * 256)))


def colour_at(*place, **dates):
    colour = tile_at(*place, **dates)[1]
    return pytest.approx(colour if colour[3] else CLEAR, abs=12)


def test_the_newest_scene_is_on_top_and_older_ones_show_through_its_gaps(scenes, expert):
    for z in (10, 13, 15, 22):
        assert colour_at(expert, 9.03, 44.97, z) == BLUE
        assert colour_at(expert, 9.03, 44.99, z) == RED
        assert colour_at(expert, 9.01, 44.99, z) == CLEAR
        assert colour_at(expert, 9.07, 44.97, z) == CLEAR
    assert colour_at(expert, 9.03, 44.97, 0) == tiles.GREY


def test_dates_choose_the_scenes_and_both_days_count(scenes, expert):
    assert colour_at(expert, 9.03, 44.97, 12, end="2024-05-01", start="", v="7") == RED
    assert colour_at(expert, 9.03, 44.99, 12, start="2024-06-01") == CLEAR
    assert colour_at(expert, 9.03, 44.97, 12, start="2024-06-01", end="9999-12-31") == BLUE


def test_a_far_scene_is_read_once_and_a_hidden_one_never(scenes, expert, monkeypatch):
    opened, open_scene = [], layers.open_scene
    monkeypatch.setattr(layers, "open_scene", lambda scene: opened.append(scene) or open_scene(scene))

    for z in (10, 11, 10):
        tile_at(expert, 9.03, 44.97, z)
    assert len(opened) == 2
    tile_at(expert, 9.03, 44.97, 18)
    assert len(opened) == 3


def test_a_tile_that_takes_long_comes_unfinished_and_gains_each_time(scenes, expert, monkeypatch):
    monkeypatch.setattr(tiles, "SECONDS_FOR_COPIES", 0)
    first, colour = tile_at(expert, 9.01, 44.97, 10)
    assert (colour, first["Retry-After"], first["Cache-Control"]) == (tiles.GREY, "1", "no-store")

    assert "Retry-After" not in tile_at(expert, 9.01, 44.97, 10)[0]
    assert colour_at(expert, 9.01, 44.97, 10) == RED


def test_a_lost_file_or_a_damaged_cache_spoils_nothing_else(scenes, expert, settings, project):
    tile_at(expert, 9.03, 44.97, 10)
    for kept in (settings.HOME / "maps").rglob("*.webp"):
        kept.write_bytes(kept.read_bytes()[:30])
    shutil.move(scenes / "blue.tif", scenes.parent)
    assert colour_at(expert, 9.03, 44.97, 10) == RED

    shutil.move(scenes.parent / "blue.tif", scenes)
    assert colour_at(expert, 9.03, 44.97, 10) == BLUE

    (scenes / "blue.tif").unlink()
    ingest(project, scenes)
    assert colour_at(expert, 9.03, 44.97, 10) == RED


def test_a_tile_that_cannot_be_is_refused(expert):
    for tile in ("1/2/0/", "99999999999/0/0/", "1/0/0/?start=soon"):
        assert expert.get(f"/api/v1/projects/survey/tiles/{tile}").status_code == 400


def test_a_base_map_opens_its_host_only_to_the_pages_that_show_it(project, admin):
    page = "/projects/survey/imagery/base-map/"
    assert base_map_of(project) is None
    assert "img-src 'self' data:;" in admin.get(page)["Content-Security-Policy"]

    reply = admin.post(page, {"url": " https://tiles.example/%7BZ%7D/{x}/{y}.png ", "attribution": "<b>"}, follow=True)
    assert base_map_of(project) == admin.read("projects/survey/base-map/") == {"url": TEMPLATE, "attribution": "<b>"}
    assert "img-src 'self' data: https://tiles.example;" in reply["Content-Security-Policy"]
    assert reply["Referrer-Policy"] == "strict-origin-when-cross-origin"
    assert "https://tiles.example/1/1/0.png" in reply.text and "<b>" not in reply.text
    assert "example" not in admin.get("/projects/survey/settings/")["Content-Security-Policy"]

    admin.post(page, {"url": "http://{s}.tiles.example:81/{z}/{x}/{-y}{r}.png"})
    assert "http://b.tiles.example:81 http://c.tiles.example:81;" in admin.get(page)["Content-Security-Policy"]
    admin.post(page, {"url": ""})
    assert base_map_of(project) is None


def test_an_address_that_is_no_tile_template_is_refused(project, admin):
    hosts = ["*", "a.example; script-src *", "me:secret@a.example", "t{s}.example", "{x}.example", "ſ.example"]
    for url in (
        *(TEMPLATE.replace("tiles.example", host) for host in hosts),
        *("javascript:{z}{x}{y}", "https://tiles.example/1/2/3.png", TEMPLATE + "?key={key}", TEMPLATE + "\nA: b"),
    ):
        assert admin.put("/api/v1/projects/survey/base-map/", {"url": url}, "application/json").status_code == 400, url
    assert base_map_of(project) is None
