import contextlib
import csv
import io
import json
import socket
import sqlite3
import struct
from datetime import date, datetime, timedelta, timezone

import numpy as np
import pyarrow
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from rasterio.crs import CRS

from retrieval.errors import InputError
from retrieval.tables import cells as limits
from retrieval.tables import read_cells
from retrieval.tables.formats import read_files
from retrieval.tables.geometries import from_text, from_wkb
from retrieval.tables.reading import Choices, read_table
from tests.sample_tables import workbook, write_layer, zipped

CLEAN = "文件,作物,产量\na.jpg,玉米,12.5\nb.jpg,小麦,8\n"
FIELDS = {"名称": ["东北片区", "西南片区"], "面积": [12.5, 8.0]}
# Two squares on the middle meridian of UTM zone 50, which is 117°E.
IN_METRES = [shapely.box(499_900, north, 500_100, north + 200) for north in (4_400_000, 4_410_000)]


def table(cells):
    return [list(cells.columns), *map(list, cells.rows)]


def records(files, **choices):
    reading = read_table(read_files(files, sheet=choices.get("sheet", "")), Choices(**choices))
    assert reading.rows, (reading.problem, reading.questions)
    return reading.rows.records()


def assert_are_the_fields(found):
    assert [(one.name, one.values) for one in found] == [("东北片区", {"面积": 12.5}), ("西南片区", {"面积": 8})]
    assert found[0].geometry.centroid.coords[0] == pytest.approx((117, 39.75), abs=0.01)


def as_parquet(arrow):
    parquet.write_table(arrow, out := io.BytesIO())
    return out.getvalue()


@pytest.fixture
def shapefile(tmp_path):
    write_layer(tmp_path / "地块.shp", FIELDS, IN_METRES, crs="EPSG:32650", encoding="GBK")
    return {path.name: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.fixture
def geopackage(tmp_path):
    write_layer(tmp_path / "farm.gpkg", {"name": ["well"]}, [shapely.Point(117, 39)], crs="EPSG:4326", layer="wells")
    return write_layer(tmp_path / "farm.gpkg", FIELDS, IN_METRES, crs="EPSG:32650", layer="地块")


@pytest.fixture
def listener():
    """The address of a socket of ours. The test fails if anything has connected to it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "gb18030")),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        *(CLEAN.replace(",", separator).encode() for separator in (";", "|", ", ")),
        CLEAN.replace("\n", "\r").encode(),
        pytest.param(CLEAN.replace("\n", "," * 16_381 + "\n").encode(), id="all of Excel's columns"),
        CLEAN.replace("\n", ",\n,,,\n").encode(),
        f"sep=,\n{CLEAN}".encode(),
        f"2024年调查表,,\n\n{CLEAN}合计,,20.5\n".encode(),
        f"Exported:,2024-07-01\nBy:,Ann\n{CLEAN}".encode(),
        f"影像,调查,\n{CLEAN}".encode(),
        CLEAN.replace("产量\n", "产量\n,,t/ha\n").encode(),
    ],
)
def test_a_csv_as_people_save_it_gives_the_cells_of_a_clean_one(saved):
    assert table(read_cells(saved, "调查.CSV")) == [line.split(",") for line in CLEAN.splitlines()]


@pytest.mark.parametrize(("word", "encoding"), [("Zoë", "utf-8"), ("大豆", "gb18030"), ("café crème", "cp1252")])
def test_one_word_at_the_end_of_a_long_file_decides_its_encoding(word, encoding):
    text = "file,crop\n" + "a.jpg,maize\n" * 3000 + f"b.jpg,{word}\n"
    assert read_cells(text.encode(encoding), "a.csv").rows[-1][1] == word


@given(
    st.lists(
        st.lists(st.text('ab玉 ,;"\n', min_size=1).map(str.strip).filter(bool), min_size=3, max_size=3), min_size=1
    ),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_writes_comes_back(rows, separator):
    csv.writer(out := io.StringIO(), delimiter=separator).writerows(written := [["term", "also", "note"], *rows])
    assert table(read_cells(out.getvalue().encode(), "a.csv")) == written


def test_rows_keep_the_lines_that_an_editor_shows():
    assert read_cells(b'Title\n\nfile,note\na,"two\nlines"\n\nb,x\n', "a.csv").lines == [4, 7]


@pytest.mark.parametrize("above", ["Made by,Ann\n\nfile,crop\n", "Image,,Survey\nfile,crop,note\n"])
def test_the_header_is_found_above_file_names_too(above):
    assert read_cells(f"{above}a.jpg,rice\n\nb.jpg,maize\n".encode(), "a.csv").column("crop") == ["rice", "maize"]


def test_a_table_of_one_column_or_of_uneven_rows_loses_none():
    assert table(read_cells(b"report\nRust seen\nWet, flat\nDry\n", "a.csv"))[0][0] == "report"
    assert len(read_cells(b"term,also\nrust,red spots\nblight,scorch,burn\n", "a.csv").rows) == 2


def test_a_workbook_gives_its_first_table_and_fills_merged_cells():
    rows = [["调查表"], ["片区", "位置", None], [None, "经度", "纬度"], ["东北", 116.5, 39], [None, 116.6, 39]]
    data = workbook({"说明": [["Read me"], ["Please"]], "数据": rows}, merged=["A1:C1", "A2:A3", "B2:C2", "A4:A5"])

    cells = read_cells(data, "a.xlsx")
    assert (cells.sheet, cells.sheets, cells.lines) == ("数据", ("说明", "数据"), [4, 5])
    assert table(cells) == [["片区", "经度", "纬度"], ["东北", 116.5, 39], ["东北", 116.6, 39]]
    assert read_cells(data, "a.xlsx", sheet="说明").columns == ("Read me",)


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_spreadsheets_own_dates_and_numbers_are_kept(suffix, tmp_path):
    columns = {"id": ["007"], "day": [np.datetime64("2024-02-01")], "rain": [1.234]}
    data = write_layer(tmp_path / f"a.{suffix}", columns).read_bytes()
    assert table(read_cells(data, f"a.{suffix}"))[1] == ["007", date(2024, 2, 1), 1.234]


def test_json_lines_and_a_json_list_are_read_alike():
    rows = [{"file": "a\0", "id": 2**60, "gps": {"lat": 1}}, {"file": "b\ud800", "ok": True, "id": float("nan")}]
    expected = [["file", "id", "gps.lat", "ok"], ["a", str(2**60), 1, None], ["b", None, None, "true"]]
    assert table(read_cells("\n".join(map(json.dumps, rows)).encode(), "a.jsonl")) == expected
    assert table(read_cells(json.dumps(rows, indent=2).encode(), "a.json")) == expected


def test_parquet_keeps_the_local_day_and_short_floats():
    dawn = datetime(2024, 7, 15, 6, tzinfo=timezone(timedelta(hours=8)))
    arrow = pyarrow.table({"taken": [dawn], "ndvi": pyarrow.array([0.1], pyarrow.float32()), "__index_level_0__": [4]})
    assert table(read_cells(as_parquet(arrow), "a.parquet")) == [["taken", "ndvi"], [date(2024, 7, 15), 0.1]]


@pytest.mark.parametrize("crs", [CRS.from_epsg(32650), CRS.from_proj4("+proj=tmerc +lon_0=117 +k=0.9996 +x_0=500000")])
def test_geoparquet_is_brought_to_longitude_and_latitude(crs):
    geo = {"primary_column": "shape", "columns": {"shape": {"encoding": "WKB", "crs": crs.to_dict(projjson=True)}}}
    arrow = pyarrow.table({**FIELDS, "shape": list(shapely.to_wkb(IN_METRES))}, metadata={"geo": json.dumps(geo)})
    assert_are_the_fields(records({"a.parquet": as_parquet(arrow)}))


def test_geojson_is_read_in_the_projection_that_it_names(tmp_path):
    path = write_layer(tmp_path / "a.geojson", FIELDS, IN_METRES, crs="EPSG:32650")
    assert_are_the_fields(records({path.name: path.read_bytes()}))


def test_a_gbk_shapefile_is_read_loose_or_zipped_with_or_without_its_code_page(shapefile):
    assert_are_the_fields(records(shapefile))
    del shapefile["地块.cpg"]
    assert_are_the_fields(records({"a!b.zip": zipped({f"/vsizip/../{name}": shapefile[name] for name in shapefile})}))


def test_a_shapefile_that_lacks_a_part_says_what_to_do(shapefile):
    del shapefile["地块.prj"]
    assert "give the projection's EPSG code" in read_table(read_files(shapefile), Choices()).problem
    assert_are_the_fields(records(shapefile, crs="EPSG:32650"))

    del shapefile["地块.dbf"]
    with pytest.raises(InputError, match=r"地块\.dbf is missing"):
        read_files(shapefile)


def test_a_geopackage_gives_its_polygons_first(geopackage):
    files = {"farm.gpkg": geopackage.read_bytes()}
    assert_are_the_fields(records(files))
    assert read_files(files, sheet="wells").rows == [("well",)]


def test_a_geopackages_views_and_virtual_tables_are_never_run(geopackage, listener):
    with contextlib.closing(sqlite3.connect(geopackage)) as database:
        database.executescript(f"""
            CREATE VIEW endless AS WITH RECURSIVE n(fid) AS (SELECT 1 UNION ALL SELECT fid + 1 FROM n) SELECT * FROM n;
            INSERT INTO gpkg_contents (table_name, data_type) VALUES ('endless', 'attributes'), ('far', 'attributes');
            PRAGMA writable_schema = ON;
            INSERT INTO sqlite_master VALUES ('table', 'far', 'far', 0,
                'CREATE VIRTUAL TABLE far USING VirtualOGR(''/vsicurl/{listener}a.csv'')');
        """)
    assert read_cells(geopackage.read_bytes(), "farm.gpkg").sheets == ("地块", "wells")


@pytest.mark.parametrize("name", ["a.shp", "a.gpkg", "a.geojson", "a.csv", "a.xls", "a.parquet", "a.vrt"])
def test_a_vrt_in_disguise_is_refused(name, shapefile, listener):
    source = f"<SrcDataSource>/vsicurl/{listener}a.csv</SrcDataSource>"
    files = {name: f'<OGRVRTDataSource><OGRVRTLayer name="a">{source}</OGRVRTLayer></OGRVRTDataSource>'.encode()}
    fellows = {f"a.{part}": shapefile[f"地块.{part}"] for part in ("shx", "dbf") if name == "a.shp"}
    with pytest.raises(InputError):
        read_files(files | fellows)


def test_a_projection_cannot_name_a_file_or_an_address(shapefile, listener, tmp_path):
    for crs in ({"type": "link", "properties": {"href": listener}}, {"type": "name", "properties": {"name": listener}}):
        with pytest.raises(InputError, match=r"link|EPSG"):
            read_cells(
                json.dumps({"crs": crs, "features": [{"type": "Feature", "geometry": None}]}).encode(), "a.geojson"
            )

    extension = f',EXTENSION["PROJ4","+proj=utm +zone=50 +nadgrids={tmp_path}/grid"]]'
    for projection in (listener, CRS.from_epsg(32650).to_wkt()[:-1] + extension):
        with pytest.raises(InputError, match="projection"):
            read_files(shapefile | {"地块.prj": projection.encode()})


def test_what_is_past_a_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100_000)
    repeated = pyarrow.table({"note": ["x" * 1000] * 1000})
    for name, data in {"a.xlsx": zipped({"a": bytes(200_000)}), "a.parquet": as_parquet(repeated)}.items():
        with pytest.raises(InputError, match="unpacks to more"):
            read_cells(data, name)

    with pytest.raises(InputError, match="too large"):
        read_cells(b"a," * 2000, "a.csv")
    with pytest.raises(InputError, match="nested too deeply"):
        read_cells(b"[" * 100_000, "a.json")


def test_geometries_of_every_plain_type_are_read_and_endlessly_nested_ones_are_not():
    holed = IN_METRES[0] - IN_METRES[0].centroid.buffer(5)
    plain = [shapely.Point(1, 2, 3), holed.exterior, shapely.MultiPolygon([holed, IN_METRES[1]])]
    plain.append(shapely.GeometryCollection(plain))
    for order, flavor in [(0, "iso"), (1, "extended")]:
        assert shapely.equals_exact(
            from_wkb(shapely.to_wkb(plain, byte_order=order, flavor=flavor))[::2], plain[::2]
        ).all()
        assert len(from_wkb([shapely.to_wkb(plain[3], byte_order=order, flavor=flavor)])[0].geoms) == 3

    assert from_wkb([struct.pack("<BII", 1, 7, 1) * 200_000 + plain[0].wkb]) == [None]
    assert from_text("MULTICURVE (" * 200_000) is None


def test_a_damaged_file_of_any_format_is_read_or_refused_and_nothing_else(shapefile, geopackage, tmp_path):
    whole = [
        *({name: data} for name, data in {"a.csv": CLEAN.encode(), "a.gpkg": geopackage.read_bytes()}.items()),
        {"a.geojson": write_layer(tmp_path / "a.geojson", FIELDS, IN_METRES, crs="EPSG:32650").read_bytes()},
        {"a.xlsx": workbook({"a": [["file", "n"], ["a.jpg", 1]]})},
        {"a.parquet": as_parquet(pyarrow.table(FIELDS))},
        shapefile,
    ]
    dice, refused = np.random.default_rng(0), 0
    for files in whole * 15:
        data = bytearray(files[name := dice.choice(sorted(files))])
        data[dice.integers(len(data))] = dice.integers(256)
        try:
            read_table(read_files(files | {name: bytes(data[: dice.integers(2 * len(data))])}), Choices())
        except InputError:
            refused += 1
    assert 0 < refused < 15 * len(whole)
