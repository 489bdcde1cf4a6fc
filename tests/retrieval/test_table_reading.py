from datetime import date

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from retrieval.tables import read_cells
from retrieval.tables.combining import spelt_alike, vocabulary_of, zone_records
from retrieval.tables.matching import KnownFile, match_files
from retrieval.tables.numbers import stand_ins
from retrieval.tables.reading import Choices, read_table

SQUARE = '"POLYGON ((116 39, 117 39, 117 40, 116 40, 116 39))"'


def read(text, **choices):
    return read_table(read_cells(text.encode(), "a.csv"), Choices(**choices))


def column(header, cells, **choices):
    return read(f"file;{header}\n" + "".join(f"{row}.jpg;{cell}\n" for row, cell in enumerate(cells)), **choices)


def roles(reading):
    return " ".join(column.role for column in reading.columns)


def answers(reading):
    assert reading.rows is None
    return {answer.way: answer.meaning for answer in reading.questions[0].answers}


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        (
            "File Name,Capture date,Lon,Lat (°),Crop\na,2024-07-15,116,39,maize",
            "files",
            "file date longitude latitude value",
        ),
        (
            "序号,影像名称,播种日期,经度（°）,纬度\n1,a,2024-04-15,116,39",
            "files",
            "value file value longitude latitude",
        ),
        ("what,when\na.JPG,2024-07-15", "files", "file date"),
        ("日期,站点,相对湿度(%)\n20240715,东北,85", "observations", "date name value"),
        ("区站号,年,月,日,降水\n54511,2024,7,15,3.5", "observations", "date name value"),
        ("YEAR,MO,DY,T2M\n2024,7,15,22.1", "observations", "date value"),
        ("id,time,rain\n1,2024-07-15 08:00,0", "observations", "value date value"),
        (f"zone,field_id,WKT\nnorth,007,{SQUARE}\nnorth,008,{SQUARE}", "zones", "value name geometry"),
        ("地块编号,作物\n007,玉米", "zones", "name value"),
    ],
)
def test_kind_and_roles_are_suggested_in_english_and_chinese(text, kind, expected):
    reading = read(text)
    assert (reading.kind, roles(reading), reading.problem) == (kind, expected, "")
    assert reading.rows


@given(
    st.dates(date(1980, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        [
            *("%Y-%m-%d", "%Y/%m/%d 08:30", "%Y.%m.%d", "%Y年%m月%d日", "%Y%m%d", "%Y%m%dT101421", "%Y:%m:%d 23:59:59"),
            *("%Y年%m月%d日星期一", "%Y-%m-%d 周一 08:30"),
            *("%Y-%m-%dT23:30:00-05:00", "%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%a, %d %b %Y 10:00:00 GMT"),
        ]
    ),
)
def test_a_date_that_can_mean_one_day_is_that_day(day, written):
    assert column("date", [day.strftime(written)]).rows.days == [day]


@given(st.lists(st.dates(date(1980, 1, 1), date(2060, 1, 1)), min_size=1, max_size=4), st.data())
def test_dates_are_never_misread_and_an_answer_settles_them(days, data):
    order, year = data.draw(st.sampled_from(["dmy", "mdy", "ymd"])), data.draw(st.sampled_from("yY"))
    cells = [day.strftime("/".join(f"%{part}" for part in order).replace("y", year)) for day in days]

    unaided = column("date", cells)
    assert unaided.rows.days == days if unaided.rows else order in answers(unaided)
    assert column("date", cells, dates=order).rows.days == days


def test_an_ambiguous_date_is_asked_about_unless_another_settles_it():
    assert answers(column("date", ["01/02/2024"])) == {"dmy": "1 February 2024", "mdy": "2 January 2024"}
    assert column("date", ["01/02/2024", "13/02/2024"]).rows.days[0] == date(2024, 2, 1)
    assert column("date;sown", ["01/02/2024;12/25/2023"]).rows.days == [date(2024, 1, 2)]
    assert set(answers(column("date", ["13/02/2024", "02/14/2024"]))) == {"dmy", "mdy"}


def test_a_date_column_may_count_days_or_seconds():
    assert set(column("date", [45488, 1721001600, 1721001600000]).rows.days) == {date(2024, 7, 15)}


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=4),
    st.integers(0, 4),
    st.sampled_from(["", ","]),
    st.booleans(),
)
def test_numbers_are_never_misread_and_an_answer_settles_them(counts, decimals, thousands, is_continental):
    numbers = [count / 10**decimals for count in counts]
    assume(not stand_ins(set(numbers), high_too=False))
    swap, mark = ({44: ".", 46: ","}, "comma") if is_continental else ({}, "point")
    cells = [f"{number:{thousands}.{decimals}f}".translate(swap) for number in numbers]

    unaided = column("yield", cells)
    assert unaided.rows.values["yield"] == numbers if unaided.rows else mark in answers(unaided)
    assert column("yield", cells, decimal=mark).rows.values["yield"] == numbers


def test_an_ambiguous_number_is_asked_about_unless_the_table_settles_it():
    assert answers(column("yield", ["1.234"])) == {"point": "1.234", "comma": "1234"}
    assert answers(read('file,yield\na.jpg,"1,234"')) == {"point": "1234", "comma": "1.234"}
    assert column("yield;rain", ["1.234;0,5"]).rows.values["yield"] == [1234]
    assert read("file,yield\na.jpg,1.234").rows.values["yield"] == [1.234]


def test_numbers_as_people_type_them():
    cells = ["−3.5", "(2)", "4-", "１２", "85%", "25 ℃", "1 200", "1e3", "n/a", "#DIV/0!", "about 12"]
    reading = column("n", cells)
    assert reading.rows.values["n"] == [-3.5, -2, -4, 12, 85, 25, 1200, 1000, None, None, None]
    assert reading.notes == ["In the column n, 'about 12' on line 12 is not a number, and is left empty."]


@pytest.mark.parametrize("code", ["-99.9", "-999", "-9999.0", "9999", "999.9", "32700", "32766", "999999"])
def test_a_code_for_no_reading_is_left_empty_and_noted(code):
    reading = read(f"date,t,hpa\n2026-06-01,-4,980\n2026-06-02,{code},999\n2026-06-03,31,1020\n2026-06-04,0,-999")
    assert reading.rows.values == {"t": [-4, None, 31, 0], "hpa": [980, 999, 1020, None]}
    assert f"'{code}' on line 3 is taken for a code" in reading.notes[0]


def test_a_number_that_only_looks_like_a_code_stays():
    assert read("date,hpa,snow\n2026-06-01,999,32766").rows.values == {"hpa": [999], "snow": [None]}
    assert column("area", [12, 9999, -9999]).rows.values["area"] == [12, 9999, None]


@pytest.mark.parametrize(
    "text",
    [
        "站点,月份,rain\n东北,2026年6月,3",
        "zone,period,rain\nNE,2026-06,3",
        "month,rain\n202606,3",
        "date,rain\nJun 2026,3",
        "年,月,rain\n2026,6,3",
        "-BEGIN HEADER-\nDates: 06/15/2026\n-END HEADER-\nYEAR,DOY,rain\n2026,166,3",
        "latitude,longitude,timezone\n52.5,13.4,GMT\n\ntime,rain\n2026-06-15,3",
        "time,site,rain\n2026-06-15T08:00,NE,3\n\ntime,sunshine\n2026-06-15,9",
    ],
)
def test_weather_is_read_as_its_services_write_it(text):
    reading = read(text)
    assert (reading.kind, reading.rows.days, reading.rows.values) == (
        "observations",
        [date(2026, 6, 15)],
        {"rain": [3]},
    )


def test_a_month_beside_a_files_name_is_not_taken_for_its_date():
    assert column("month", ["2026-06"]).rows.values == {"month": ["2026-06"]}
    assert column("year;month", ["2026;6"]).rows.days == [None]


def test_a_word_processors_punctuation_makes_no_second_value_and_changes_no_file_name():
    rows = read("file,owner\nAnn’s.jpg,Ann’s  farm\nb.jpg,Ann's farm").rows
    assert (rows.names[0], set(rows.values["owner"])) == ("Ann’s.jpg", {"Ann's farm"})


def test_ids_stay_text():
    values = column("plot;batch;sample_id;card", ["12;007;1;1234567890123456789", "13;12;2;1"]).rows.record(0).values
    assert values == {"plot": "12", "batch": "007", "sample_id": "1", "card": "1234567890123456789"}


def test_longitude_and_latitude_make_a_point():
    places = column("经度;纬度", ["116,391;39.907", "116°30′E;南纬39度15分36秒", "0;0", ";39"]).rows.geometries
    assert [place and place.coords[0] for place in places] == [
        (116.391, 39.907),
        (116.5, pytest.approx(-39.26)),
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,lon,lat\na.jpg,39.9,116.4", "Line 2 lies at 39.9, 116.4"),
        ("file,crop,n\na.jpg,maize,1\nb.jpg,wet, flat,2", "Line 3 has more cells"),
        ("a.jpg,maize\nb.jpg,wheat", "where a column's name should be"),
        ("file,日期\na.jpg,7月15日", "'7月15日' on line 2, and no whole date"),
        ("file,crop\n", "no rows"),
        ("rain,wind\n1,2", "needs a file column"),
    ],
)
def test_a_table_that_cannot_be_used_names_the_cause(text, cause):
    reading = read(text)
    assert reading.rows is None and cause in reading.problem


def test_the_users_choices_come_before_the_suggestions():
    said = {"x": {"role": "longitude"}, "y": {"role": "latitude"}, "n": {"type": "text"}, "date": {"role": "ignored"}}
    record = read("file,x,y,n,date\na,500000,4400000,5,01/02/2024", columns=said, crs="32650").rows.record(0)
    assert (record.day, record.values, record.geometry.x) == (None, {"n": "5"}, pytest.approx(117))


def test_a_sheet_of_crops_joins_a_layer_of_fields():
    layer, sheet = read(f"name,Crop,shape\nNorth,?,{SQUARE}"), read("field,crop,yield\nnorth,maize,8\nsouth,rice,7")
    tables = spelt_alike([layer.rows, sheet.rows])

    (zone,) = zone_records(tables)
    assert (zone.name, zone.values, zone.geometry.area) == ("North", {"Crop": "maize", "yield": 8}, 1)
    assert vocabulary_of(tables, [zone]).measures == ("yield",)


def known(*paths):
    return [KnownFile(number, path, "/data/survey", path) for number, path in enumerate(paths)]


@pytest.mark.parametrize(
    "name",
    [
        "North/Café.jpg",
        "north\\CAFÉ.JPG",
        "./North/Café",
        "Cafe\u0301.jpg",
        "café",
        "survey/North/Café.jpg",
        '"D:\\old\\north\\café.jpg"',
    ],
)
def test_a_name_matches_however_it_is_typed(name):
    assert match_files([name], known("North/Café.jpg", "North/Café2.jpg", "South/b.jpg")).row_of == {0: 0}


def test_a_name_that_fits_several_files_or_another_folder_matches_none():
    matches = match_files(["a.jpg", "b", "west/a.jpg"], known("north/a.jpg", "south/a.jpg", "b.png", "b.tif"))
    assert (matches.row_of, matches.several) == ({}, {0: ["north/a.jpg", "south/a.jpg"], 1: ["b.png", "b.tif"]})
    assert match_files(["north/a.jpg", "south/a.jpg"], known("a.jpg")).row_of == {}


@given(st.lists(st.lists(st.sampled_from("abA"), min_size=1, max_size=3).map("/".join), unique=True), st.randoms())
def test_items_own_names_always_match_their_files(stems, dice):
    files = known(*(f"{stem}.jpg" for stem in stems))
    names = dice.sample([file.name for file in files], len(files))
    assert {file: names[row] for file, row in match_files(names, files).row_of.items()} == {f.id: f.name for f in files}
