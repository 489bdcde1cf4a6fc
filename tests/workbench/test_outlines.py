import io

import numpy as np
import pytest
import shapely
from django.core.management import call_command
from PIL import Image
from rasterio import warp
from shapely.geometry import shape

from retrieval.imagery import fields
from retrieval.imagery.tiling import Window
from tests.samples import noise, terrain, write_raster
from tests.workbench.conftest import ingest, run_jobs
from tests.workbench.test_rasters import live
from workbench.catalog.archives import skipped_files
from workbench.catalog.images import picture_of
from workbench.catalog.outlines import has_outlines, set_outlines
from workbench.errors import Refusal


def field(*pixels):
    """A polygon through these pixels of a scene that `write_raster` made."""
    xs, ys = np.array(pixels).T
    return shapely.Polygon(zip(*warp.transform(32632, 4326, 500_000 + 10 * xs, 5_000_000 - 10 * ys), strict=True))


HALVES = {"东-1": field((100, 100), (200, 100), (200, 200)), "西-2": field((100, 100), (100, 200), (200, 200))}


def cut_by(project, outlines):
    set_outlines(project=project, outlines=outlines)
    run_jobs()


@pytest.fixture
def scene(project, tmp_path):
    values = terrain(4, 512, 512)
    values[:, 400:, :100] = 0
    ingest(project, write_raster(tmp_path / "scenes/a.tif", values, nodata=0).parent)


def test_each_field_is_a_chip_with_its_id_outline_and_footprint(project, scene, admin):
    nowhere = {"far": field((900, 0), (950, 0), (950, 50)), "no data": field((5, 405), (95, 405), (95, 500))}
    cut_by(project, HALVES | nowhere)

    east, west = (live(admin)[f"a.tif#92,92@{name}"] for name in HALVES)
    assert len(live(admin)) == 2 and has_outlines(project)
    assert east["field"] == "东-1" and shape(east["footprint"]).equals(HALVES["东-1"])

    for row, is_drawn in ((east, True), (west, False)):
        image = Image.open(io.BytesIO(admin.get(row["image"]).content))
        top_edge = np.asarray(image)[round(image.height * 8 / 117), image.width // 3 : image.width * 2 // 3]
        assert (np.abs(top_edge.mean(axis=0) - fields.COLOUR).max() < 30) == is_drawn
    call_command("verify")


def test_labels_outlive_cutting_by_other_fields_and_by_squares(project, scene, admin):
    squares, query = set(live(admin)), admin.new_query()
    admin.vote(query, admin.claim(query), "no")
    cut_by(project, HALVES)
    admin.vote(query, admin.claim(query), "yes")

    cut_by(project, HALVES | {"西-2": field((300, 300), (350, 300), (350, 350))})
    assert [name for name in live(admin) if name in admin.labels(query)] == ["a.tif#92,92@东-1"]

    cut_by(project, {"far": field((900, 0), (950, 0), (950, 50))})
    assert "none of the project's fields" in skipped_files(project).get().problem

    cut_by(project, {})
    assert set(live(admin)) == squares and not has_outlines(project)
    assert sorted(match for match, _ in admin.labels(query).values()) == [False] * 4 + [True] * 2
    assert squares <= set(admin.labels(query))


def test_huge_tiny_and_tangled_fields_give_chips_of_a_usual_size(project, scene, monkeypatch):
    monkeypatch.setattr("retrieval.imagery.chips.OUTLINED_SIDE", 256)
    monkeypatch.setattr("retrieval.imagery.rasters.STRIP_PIXELS", 50_000)
    tiny, tangled = field((0, 0), (0.1, 0), (0.1, 0.1)), field((300, 0), (400, 99), (400, 0), (300, 99))
    cut_by(project, {"huge": shapely.box(-170, -80, 170, 80), "tiny": tiny, "tangled": tangled})

    items = {item.chip.field: item for item in project.items.filter(retired=False)}
    assert {name: item.chip.width for name, item in items.items()} == {"huge": 512, "tiny": 32, "tangled": 116}
    assert picture_of(items["huge"]).size == picture_of(items["tiny"]).size == (256, 256)


@pytest.mark.parametrize(
    ("outlines", "cause"),
    [({"a": shapely.Point(9, 45)}, "polygon"), ({"a": shapely.box(0, 0, 5e5, 5e6)}, "longitude"), ({"": None}, "id")],
)
def test_what_is_no_field_is_refused(project, outlines, cause):
    with pytest.raises(Refusal, match=cause):
        set_outlines(project=project, outlines=outlines)


def test_any_window_of_a_photo_or_a_raster_is_black_beyond_the_edge(project, tmp_path):
    photo = noise(0, (64, 48))
    write_raster(tmp_path / "both/raster.tif", np.moveaxis(np.asarray(photo), -1, 0))
    photo.save(tmp_path / "both/photo.png")
    ingest(project, tmp_path / "both")

    assert project.items.count() == 2
    for item in project.items.all():
        assert picture_of(item).tobytes() == photo.tobytes()
        assert picture_of(item, Window(-8, 20, 40, 40)).tobytes() == photo.crop((-8, 20, 32, 60)).tobytes()
        assert not np.asarray(picture_of(item, Window(100, 100, 8, 8))).any()

        wide = np.asarray(picture_of(item, Window(-64, -48, 192, 144), side=48))
        assert wide.shape == (36, 48, 3) and wide.any(axis=2).sum() == wide[12:24, 16:32].any(axis=2).sum() == 192
