import random
import shutil
from collections import Counter
from datetime import UTC, datetime
from unittest import mock

import numpy as np
import pytest
import rasterio
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from retrieval.errors import InputError
from retrieval.imagery.archives import open_archive
from retrieval.imagery.pictures import decode
from retrieval.imagery.products import group_band_files
from retrieval.imagery.rasters import open_raster
from retrieval.imagery.rendering import Rendering, render, sensor_of, suggest_rendering, true_colour
from retrieval.imagery.tiling import Window, windows
from tests.samples import encoded, noise, terrain, write_raster

LANDSAT = "LC08_L2SP_195025_20200707_20200913_02_T1"


def opened(path):
    contents = open_archive(path)
    (entry,) = contents.entries()
    return open_raster(contents, entry.path, entry.parts)


def shown(raster):
    return np.asarray(render(raster, Window(0, 0, raster.width, raster.height), suggest_rendering([raster]))[0])


@given(st.integers(1, 300), st.integers(1, 300), st.integers(16, 100))
def test_windows_cover_the_scene_and_none_nearly_repeats_another(width, height, side):
    cut, covered = windows(width, height, side), np.zeros((height, width), dtype=bool)
    for x, y, across, down in cut:
        assert x + across <= width and y + down <= height
        covered[y : y + down, x : x + across] = True

    assert covered.all()
    assert len(set(cut)) == len(cut)
    assert len(cut) == 1 or max(max(window[2:]) for window in cut) < side * 9 / 8
    for starts in zip(*(window[:2] for window in cut), strict=True):
        assert (np.diff(sorted(set(starts))) >= side / 8).all()


@pytest.mark.parametrize(
    ("count", "dtype", "meanings", "bands"),
    [
        (3, "uint16", ("blue", "green", "red"), "321"),
        (4, "uint8", ("gray", *["undefined"] * 3), "123"),
        (4, "uint16", (), "321"),
        (13, "uint16", (), "432"),
        (2, "float32", (), "1"),
    ],
)
def test_true_colour_follows_the_file_or_the_usual_order(count, dtype, meanings, bands, tmp_path):
    path = write_raster(tmp_path / "a.tif", terrain(count, 8, 8).astype(dtype), meanings=meanings)
    assert true_colour(opened(path)) == tuple(bands)


@pytest.mark.parametrize(("name", "dtype", "gap"), [("a.tif", "uint16", 0), ("a.tif", "float32", np.nan)])
def test_deep_values_are_stretched_and_no_data_is_black(name, dtype, gap, tmp_path):
    values = terrain(3, 64, 64).astype(dtype)
    values[:, :32] = gap
    pixels = shown(opened(write_raster(tmp_path / name, values, nodata=0)))

    assert not pixels[:32].any()
    assert 100 < pixels[32:].mean() < 180


def test_jpeg_2000_and_a_zip_show_what_the_tiff_does(tmp_path):
    values = terrain(3, 64, 64)
    tiff = write_raster(tmp_path / "scenes/a.tif", values)
    jp2 = write_raster(tmp_path / "a.jp2", values, driver="JP2OpenJPEG", reversible="YES", quality=100)
    packed = tmp_path / shutil.make_archive(tmp_path / "packed", "zip", tiff.parent)

    assert np.array_equal(shown(opened(jp2)), shown(opened(tiff)))
    assert np.array_equal(shown(opened(packed)), shown(opened(tiff)))


def test_a_palette_gives_its_colours(tmp_path):
    path = write_raster(tmp_path / "a.tif", np.full((1, 4, 4), 2, np.uint8), photometric="palette")
    with rasterio.open(path, "r+") as dataset:
        dataset.write_colormap(1, {2: (10, 200, 30, 255)})

    assert shown(opened(path))[0, 0].tolist() == [10, 200, 30]


def test_alpha_hides_pixels_only_when_it_is_a_mask(tmp_path):
    values = np.full((4, 16, 16), 100, np.uint8)
    values[3] = np.arange(256).reshape(16, 16)
    assert shown(opened(write_raster(tmp_path / "infrared.tif", values))).all()

    values[3] = np.where(values[3] < 128, 0, 255)
    assert shown(opened(write_raster(tmp_path / "masked.tif", values))).all(axis=2).sum() == 128


@pytest.mark.parametrize("crs", ["EPSG:32632", None])
def test_an_alpha_band_that_was_never_filled_in_hides_nothing(crs, tmp_path):
    values = (terrain(4, 16, 16) // 12).astype(np.uint8)
    values[3] = 0
    path = write_raster(tmp_path / "a.tif", values, crs=crs)

    pixels = shown(opened(path)) if crs else np.asarray(decode(path.read_bytes(), side=16).image)
    assert np.array_equal(pixels, np.moveaxis(values[:3], 0, -1))


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_zero_is_white_where_the_file_says_so(dtype, tmp_path):
    ramp = np.arange(256, dtype=dtype).reshape(1, 16, 16)
    pixels = shown(opened(write_raster(tmp_path / "a.tif", ramp, photometric="miniswhite")))
    assert (pixels[0, 1, 0], pixels[-1, -1, 0]) == (255, 0)


@given(st.integers(1, 9), st.integers(0, 30), st.integers(1, 34))
def test_reading_by_steps_and_strips_gives_the_same_pixels(tmp_path_factory, step, corner, side):
    values, path = terrain(1, 64, 64), tmp_path_factory.getbasetemp() / "steps.tif"
    raster = opened(path if path.exists() else write_raster(path, values))
    with mock.patch("retrieval.imagery.rasters.STRIP_PIXELS", 100):
        read = raster.read(Window(corner, corner, side, side), ["1"], step)

    assert np.array_equal(read, values[:, corner : corner + side : step, corner : corner + side : step])


def test_a_landsat_product_takes_its_date_and_scale_from_its_own_file(tmp_path):
    for band in (2, 3, 4):
        write_raster(tmp_path / f"{LANDSAT}_SR_B{band}.TIF", np.full((1, 8, 8), 4000 * band, np.uint16))
    write_raster(tmp_path / f"{LANDSAT}_SR_B6.TIF", np.array([[[1, 2], [3, 4]]], np.uint16), pixel=40)
    (tmp_path / f"{LANDSAT}_MTL.txt").write_text(
        'DATE_ACQUIRED = 2020-07-07\r\n SCENE_CENTER_TIME = "10:17:42.1Z"\r\n REFLECTANCE_MULT_BAND_4 = 2.75e-05\r\n'
        " REFLECTANCE_ADD_BAND_4 = -0.2\r\n REFLECTANCE_MULT_BAND_4 = 2.0E-05\r\n"
    )
    raster = opened(tmp_path)
    red, coarse = raster.read(Window(3, 3, 2, 2), ["B4", "B6"])

    assert (true_colour(raster), raster.taken) == (("B4", "B3", "B2"), datetime(2020, 7, 7, 10, 17, 42, tzinfo=UTC))
    assert red[0, 0] == pytest.approx(0.24)
    assert coarse.tolist() == [[1, 2], [3, 4]]


def test_band_files_are_grouped_only_when_they_make_true_colour():
    sentinel = [f"s/T32TQM_20200101T101421_{band}_10m.jp2" for band in ("B02", "B03", "B04", "B08")]
    others = ["s/red.tif", "s/green.tif", "s/plot_B04.tif", "s/covered.tif"]
    assert group_band_files(sentinel + others) == {"s/T32TQM_20200101T101421": sentinel}


def test_places_and_metres_are_on_the_ground(tmp_path):
    # Web Mercator at 60 degrees north, where its metres are half a metre long.
    raster = opened(write_raster(tmp_path / "a.tif", terrain(1, 8, 8), crs="EPSG:3857", corner=(0, 8_399_738)))

    assert raster.metres_per_pixel == pytest.approx(5, rel=0.01)
    assert raster.grid.footprint(Window(0, 0, 8, 8))["coordinates"][0][0] == pytest.approx([0, 60], abs=1e-4)


def test_a_file_cannot_make_gdal_read_another(tmp_path):
    secret = write_raster(tmp_path / "secret.tif", terrain(1, 8, 8))
    (tmp_path / "in/a.tif").parent.mkdir()
    (tmp_path / "in/a.tif").write_text(
        '<VRTDataset rasterXSize="8" rasterYSize="8"><VRTRasterBand dataType="UInt16" band="1"><SimpleSource>'
        f"<SourceFilename>{secret}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
    )
    with pytest.raises(InputError, match="not a whole TIFF"):
        opened(tmp_path / "in")


def test_damage_to_a_header_gives_an_image_or_a_refusal(tmp_path):
    whole, dice = write_raster(tmp_path / "a.tif", terrain(4, 8, 8), nodata=0).read_bytes(), random.Random(0)
    outcomes = Counter()
    for _ in range(400):
        damaged = bytearray(whole)
        damaged[dice.randrange(len(whole) - 512)] = dice.randrange(256)
        (tmp_path / "a.tif").write_bytes(damaged)
        try:
            raster = opened(tmp_path / "a.tif")
            corner = Window(0, 0, min(raster.width, 8), min(raster.height, 8))
            render(raster, corner, suggest_rendering([raster]))
            outcomes[sensor_of(raster), raster.grid and bool(raster.grid.footprint(corner))] += 1
        except InputError:
            outcomes["refused"] += 1

    assert 0 < outcomes["refused"] < 400


def test_a_rendering_is_the_same_after_it_is_stored():
    rendering = Rendering(("B4",), (0.1,), (0.3,), 0.75)
    assert Rendering.parse(str(rendering)) == rendering


def test_a_drone_photo_gives_its_place_and_time():
    exif = Image.Exif()
    exif.get_ifd(0x8769).update({0x9003: "2024:07:15 14:30:00", 0x9011: "+08:00"})
    exif.get_ifd(0x8825).update({1: "S", 2: (30.0, 30.0, 0.0), 3: "E", 4: (114.0, 15.0, 0.0)})
    picture = decode(encoded(noise(0), "JPEG", exif=exif), side=8)

    assert picture.taken == datetime(2024, 7, 15, 6, 30, tzinfo=UTC)
    assert picture.place["coordinates"] == [114.25, -30.5]


def test_every_real_raster_shows_neither_black_nor_white(real_data):
    contents = open_archive(real_data / "geotiff")
    entries = list(contents.entries())
    assert len(entries) == 11

    for entry in entries:
        raster = open_raster(contents, entry.path, entry.parts)
        side = min(raster.width, raster.height, 400)
        middle = Window((raster.width - side) // 2, (raster.height - side) // 2, side, side)
        image, is_empty = render(raster, middle, suggest_rendering([raster]))
        assert not is_empty and 20 < np.asarray(image).mean() < 220, entry.path
