from unittest import mock

import numpy as np
import pytest
import rasterio
from hypothesis import given
from hypothesis import strategies as st

from retrieval.imagery import warping
from retrieval.imagery.archives import open_archive
from retrieval.imagery.infrared import NDVI_COLOURS, Infrared, infrared_of, ndvi_painter
from retrieval.imagery.mercator import Extent
from retrieval.imagery.rasters import open_raster
from retrieval.imagery.rendering import Rendering, true_colour
from retrieval.imagery.tiling import Window
from retrieval.imagery.warping import Canvas, painter, warped
from tests.samples import terrain, write_raster


def opened(path, parts=()):
    return open_raster(open_archive(path.parent), path.name, parts)


def found(raster, shown=None):
    return " ".join(infrared_of(raster, shown or true_colour(raster)) or ())


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Near-Infrared,Red,Green", "1 2 3"),
        ("Blue,Green,Red,Red edge,NIR", "5 3 2"),
        ("B2,B3,B4,B8", "4 3 2"),
        ("B02,B03,B04,B05,B06,B07,B08,B8A,B11,B12", "7 3 2"),
        ("B1,B2,B3,B4,B5,B6,B7,B8,B9,B10,B11", "5 4 3"),
        ("SR_B1,SR_B2,SR_B3,SR_B4,SR_B5,SR_B6,SR_B7", "5 4 3"),
        ("SR_B2,SR_B3,SR_B4,SR_B5", "4 3 2"),
        ("SR_B1,SR_B2,SR_B3,SR_B4,SR_B5,SR_B7", "4 3 2"),
        ("Band 1,Band 2,Band 3,Band 4", "4 3 2"),
        ("Blue,Green,Red,Height", ""),
        ("B2,B3,B4,B11", ""),
        *((",,,", "4 3 2"), ("," * 5, "4 3 2"), ("," * 12, "8 4 3"), ("," * 2, ""), ("," * 4, ""), ("," * 6, "")),
    ],
)
def test_near_infrared_is_found_by_name_or_layout_and_never_guessed(names, expected, tmp_path):
    path = write_raster(tmp_path / "a.tif", terrain(names.count(",") + 1, 8, 8))
    with rasterio.open(path, "r+") as out:
        out.descriptions = names.split(",")
    assert found(opened(path)) == expected


def test_seven_bands_are_landsat_8_once_they_are_shown_as_such(tmp_path):
    assert found(opened(write_raster(tmp_path / "a.tif", terrain(7, 8, 8))), ("4", "3", "2")) == "5 4 3"


@pytest.mark.parametrize(
    ("name", "bands", "expected"),
    [
        ("LE07_L2SP_195025_20130707_20170503_02_T1_SR_{}.TIF", "B1 B2 B3 B4 B5", "B4 B3 B2"),
        ("LC09_L2SP_195025_20230707_20230709_02_T1_SR_{}.TIF", "B2 B3 B4 B5", "B5 B4 B3"),
        ("T32TQM_20200101T101421_{}_20m.tif", "B02 B03 B04 B05 B8A", "B8A B04 B03"),
        ("T32TQM_20200101T101421_{}_10m.tif", "B02 B03 B04 B05", ""),
        ("{}.tif", "red green blue nir", "NIR RED GREEN"),
    ],
)
def test_a_product_names_its_near_infrared(name, bands, expected, tmp_path):
    parts = [write_raster(tmp_path / name.format(band), terrain(1, 8, 8)).name for band in bands.split()]
    assert found(opened(tmp_path / "product", parts)) == expected


def test_the_fourth_band_of_real_files(real_data):
    expected = {
        "m_4709963_se_14_1_20200831.tif": "4 1 2",
        "L7_ETMs.tif": "4 3 2",
        "RGBA.uint16.tif": "",
        "2020.tif": "",
    }
    assert {name: found(opened(real_data / "geotiff" / name)) for name in expected} == expected


def test_ndvi_has_one_scale_and_leaves_out_no_data(tmp_path):
    near, red = [0.3, 0.1, 0.95, 0.01, -0.01, np.nan], [0.1, 0.1, 0.05, 0.3, 0.005, np.nan]
    raster = opened(write_raster(tmp_path / "a.tif", np.array([[near], [red], [red]], np.float32)))
    pixels = np.asarray(ndvi_painter(raster, Infrared("1", "2", "3"))(Window(0, 0, 6, 1), 1))[0]

    assert pixels[:5, :3].tolist() == [list(NDVI_COLOURS[ndvi]) for ndvi in (0.5, 0, 0.9, -0.2, -0.2)]
    assert pixels[:, 3].tolist() == [255] * 5 + [0]


@pytest.fixture(scope="module", params=["EPSG:32632", None])
def ramp(request, tmp_path_factory):
    """Red is a pixel's column, and green its row."""
    rows, columns = np.indices((250, 250), np.uint8)
    path = tmp_path_factory.mktemp("ramp") / "a.tif"
    return opened(write_raster(path, np.stack([columns, rows, rows * 0]), crs=request.param))


@given(
    x=st.integers(-60, 260),
    y=st.integers(-60, 260),
    side=st.integers(8, 40),
    scale=st.floats(0.3, 9),
    pixels_for_a_call=st.sampled_from([0, 10**9]),
)
def test_any_window_at_any_scale_shows_the_ground_that_lies_there(ramp, x, y, side, scale, pixels_for_a_call):
    length = round(side * scale)
    paint = painter(ramp, Rendering(("1", "2", "3"), (0,) * 3, (255,) * 3))
    with mock.patch.multiple(warping, PIXELS_FOR_A_CALL=pixels_for_a_call, MOST_WIDTH=100):
        pixels = np.asarray(warped(ramp, paint, Canvas.of_window(ramp, Window(x, y, length, length), side)))

    rows, columns = (np.indices(pixels.shape[:2]) + 0.5) * length / side + np.array([y, x])[:, None, None]
    from_middle = np.maximum(abs(rows - 125), abs(columns - 125))
    inside, outside = from_middle < 124 - 2 * scale, from_middle > 126 + scale
    assert pixels.shape == (side, side, 4)
    assert (pixels[inside, 3] == 255).all() and not pixels[outside, 3].any()
    assert np.allclose(pixels[inside, :2], np.dstack([columns, rows])[inside] - 0.5, atol=1.5 + scale / 4)


@given(z=st.integers(0, 26), x=st.floats(0, 0.999), y=st.floats(0, 0.999))
def test_a_tile_is_the_same_in_degrees_and_in_metres(z, x, y):
    extent = Extent.of_tile(z, int(x * 2**z), int(y * 2**z))
    assert Extent.of_degrees(*extent.degrees) == pytest.approx(extent, abs=1e-12)
    assert rasterio.warp.transform_bounds("EPSG:3857", "EPSG:4326", *extent.canvas(9, 9).box) == pytest.approx(
        extent.degrees, abs=1e-7
    )
