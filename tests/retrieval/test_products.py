import zipfile
from datetime import UTC, datetime

import numpy as np
import pytest

from retrieval.errors import InputError
from retrieval.imagery.archives import open_archive
from retrieval.imagery.tiling import Window
from tests.product_samples import METADATA, SAFE, TILE, place_by_world_file, write_safe
from tests.retrieval.test_rasters import opened
from tests.samples import noise, terrain, write_raster

CORNER = Window(0, 0, 2, 2)


@pytest.fixture(scope="module")
def safe(tmp_path_factory):
    return write_safe(tmp_path_factory.mktemp("sentinel"))


def zipped(folder, path, compression):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder.parent))
    return path


@pytest.mark.parametrize("form", ["itself", "in a folder", zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_sentinel_2_product_is_one_scene_with_its_finest_bands_scaled_and_dated(form, safe, tmp_path):
    path = {"itself": safe, "in a folder": safe.parent}.get(form) or zipped(safe, tmp_path / "a.zip", form)
    raster = opened(path)
    red, infrared = raster.read(CORNER, ["B04", "B11"])

    assert next(open_archive(path).entries()).path == (TILE if form == "itself" else f"{SAFE}/{TILE}")
    assert (raster.width, raster.taken) == (96, datetime(2024, 8, 30, 10, 5, 59, 24_000, UTC))
    assert raster.properties == {"platform": "sentinel-2b", "eo:cloud_cover": 31.5}
    assert np.allclose(red, (terrain(1, 96, 96, 2)[0, :2, :2] - 1000.0) / 10_000, atol=1e-6)
    assert np.allclose(infrared, (terrain(1, 48, 48, 3)[0, 0, 0] - 500.0) / 10_000, atol=1e-6)
    assert raster.cloud(Window(0, 0, 96, 96)).sum() == 48 * 60


def test_loose_bands_take_only_their_own_metadata_at_either_level(tmp_path):
    for band in ("B02", "B03", "B04"):
        write_raster(tmp_path / f"{TILE}_{band}.tif", np.full((1, 2, 2), 3000, np.uint16))
    (tmp_path / "MTD_MSIL2A.xml").write_text(METADATA.format(tile="T32TPS_20200101T100000"))
    assert opened(tmp_path).read(CORNER, ["B04"]).mean() == 3000

    level_1 = METADATA.format(tile=TILE).replace("BOA_ADD", "RADIO_ADD").replace("BOA_", "")
    (tmp_path / "MTD_MSIL1C.xml").write_text(level_1)
    assert opened(tmp_path).read(CORNER, ["B04"]).mean() == pytest.approx(0.2)

    (tmp_path / "MTD_MSIL1C.xml").write_text(level_1[:300])
    with pytest.raises(InputError, match=r"MTD_MSIL1C\.xml is damaged"):
        opened(tmp_path)


@pytest.mark.parametrize(
    ("product", "band", "clear", "cloud"), [("01", "BQA", 2720, 2800), ("02", "QA_PIXEL", 21824, 22280)]
)
def test_landsats_quality_band_marks_cloud_in_either_collection(product, band, clear, cloud, tmp_path):
    for name in ("B2", "B3", "B4", band):
        values = np.array([[[clear, cloud], [1, clear]]], np.uint16)
        write_raster(tmp_path / f"LC08_L1TP_195025_20130707_20170503_{product}_T1_{name}.TIF", values)
    assert opened(tmp_path).cloud(CORNER).tolist() == [[False, True], [False, False]]


@pytest.mark.parametrize(("name", "suffix"), [("a.tif", ".tfw"), ("a.JPG", ".JGW"), ("田.png", ".pgw")])
def test_a_world_file_places_an_image_where_a_geotiff_would_be(name, suffix, tmp_path):
    expected = opened(write_raster(tmp_path / "geotiff/a.tif", terrain(1, 8, 8))).grid.footprint(CORNER)
    (image := tmp_path / "plain" / name).parent.mkdir()
    noise(0).save(image)
    place_by_world_file(image, suffix)
    assert opened(image).grid.footprint(CORNER) == expected

    image.with_suffix(suffix).write_bytes("\ufeff10,0\r\n0\r\n0\r\n-1,0e1\r\n500005,0\r\n4999995\r\n\r\n".encode())
    assert opened(image.parent).grid.footprint(CORNER) == expected


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        (".pgw", "10 0 0 -10", "six numbers"),
        (".pgw", "0 0 0 0 nan 5", "no size"),
        (".prj", "UTM 32", "as WKT"),
        (".prj", 'GEOGCS["x",EXTENSION["PROJ4","+proj=longlat +nadgrids=secret.gsb"]]', "names another file"),
    ],
)
def test_a_damaged_side_file_is_named(suffix, text, cause, tmp_path):
    noise(0).save(tmp_path / "a.png")
    place_by_world_file(tmp_path / "a.png", ".pgw")
    (tmp_path / f"a{suffix}").write_text(text)
    with pytest.raises(InputError, match=f"a{suffix} .*{cause}"):
        opened(tmp_path)
