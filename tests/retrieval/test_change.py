import json

import numpy as np
import pytest
import rasterio
import shapely
from hypothesis import given
from hypothesis import strategies as st
from rasterio.io import MemoryFile

from retrieval.change import index
from retrieval.change.folders import couples_in, date_in, is_set_of_pairs, turn_of
from retrieval.change.grids import change_between, pooled
from retrieval.change.index import PairIndex
from retrieval.change.lists import read_pairs
from retrieval.change.maps import as_geojson, as_geotiff
from retrieval.change.reading import Change, read_change
from retrieval.change.seeking import Seeker
from retrieval.change.untrained import OPEN_GROUND
from retrieval.change.vectors import joined, parts_of, probe_of, reversed_pairs
from retrieval.change.years import read_years
from retrieval.errors import InputError
from retrieval.scoring import standing
from retrieval.tables.formats import read_cells
from retrieval.vectors import normalise


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Houses built where trees stood.", "trees → houses"),
        ("where trees stood there are houses", "trees → houses"),
        ("houses were torn down", "houses →"),
        ("someone tore the houses down", "houses →"),
        ("demolition of houses", "houses →"),
        ("the houses are now gone", "houses →"),
        ("houses have gone up", "→ houses"),
        ("new houses were demolished", "houses →"),
        ("forest cleared for farmland", "forest → farmland"),
        ("the forest is replaced by a quarry", "forest → a quarry"),
        ("solar panels replace the meadow", "meadow → solar panels"),
        ("trees are removed and roads and villas are built", "trees → roads and villas"),
        ("a barn appears in the woods", "woods → a barn"),
        ("a barn appears in the top left corner", "→ a barn in the top left corner"),
        ("flooded fields", "fields → flood"),
        ("deforestation", "forest →"),
        ("deforestation for farmland", "forest → farmland"),
        ("forest clearing", "forest →"),
        ("houses are built in the clearing", "clearing → houses"),
        ("show me where houses were built", "→ houses"),
        ("areas where forest was cleared", "forest →"),
        ("houses built on cleared land", "land → houses"),
        ("houses built after the trees were cut down", "trees → houses"),
        ("a new road cut through the forest", "forest → a road"),
        ("there used to be a forest, now there are houses", "a forest → houses"),
        ("houses that were there before but not now", "houses →"),
        ("houses are not there anymore", "houses →"),
        ("damaged buildings", "buildings →"),
        ("farmland to buildings", "farmland → buildings"),
        ("houses next to roads", "→ houses next to roads"),
        ("urban expansion into farmland", "farmland → urban"),
        ("storage tanks", "→ storage tanks"),
        ("Trees -> New Houses", "Trees → New Houses"),
        ("there is no difference", "no change"),
        ("any change", "→"),
        ("房屋被拆除", "房屋 →"),
        ("新建的房屋", "→ 房屋"),
        ("在农田上建起了厂房", "农田 → 厂房"),
        ("树木被砍伐，建起了房屋", "树木 → 房屋"),
        ("房屋被毁", "房屋 →"),
        ("房子没了", "房子 →"),
        ("湖泊萎缩", "湖泊 →"),
        ("植被被清除", "植被 →"),
        ("植被变成裸地", "植被 → 裸地"),
        ("林地转耕地", "林地 → 耕地"),
        ("原来是树林，现在是房屋", "树林 → 房屋"),
        ("占用耕地建房", "耕地 → 房"),
        ("拆除违章建筑", "违章建筑 →"),
        ("拆除了新建的房屋", "房屋 →"),
        ("查找新建的房屋", "→ 房屋"),
        ("where trees stood houses were built", "trees → houses"),
        ("where were houses demolished", "houses →"),
        ("新增变电站", "→ 变电站"),
        ("新建的变电站", "→ 变电站"),
        ("没有变化", "no change"),
    ],
)
def test_a_sentence_is_read_as_what_was_and_what_is(text, reading):
    assert str(read_change(text)) == reading


def test_the_end_of_a_very_long_text_is_not_read():
    assert read_change("被，" * 1000 + "房屋被拆除") == read_change("被，" * 200)


@given(st.lists(st.sampled_from(["houses", "built", "where", "gone", "to", "and", "被", "建了", "on", ",", "no"])))
def test_a_reading_reads_as_itself(words):
    change = read_change(" ".join(words))
    assert read_change(str(change)) == change


@pytest.mark.parametrize(
    ("text", "rest", "years"),
    [
        ("houses built between 2018 and 2022", "houses built", (2018, 2022)),
        ("2018-2022 deforestation", "deforestation", (2018, 2022)),
        ("2018年到2022年新建的房屋", "新建的房屋", (2018, 2022)),
        ("houses built after 2018 and before 2022", "houses built", (2018, 2022)),
        ("houses built between 2022 and 2018", "houses built", (2018, 2022)),
        ("roads paved since 2019", "roads paved", (2019, None)),
        ("roads paved since 2019-06-01", "roads paved since 2019-06-01", (None, None)),
        ("2000 trees felled", "2000 trees felled", (None, None)),
    ],
)
def test_bare_years_bound_a_change(text, rest, years):
    left, *days = read_years(text)
    assert (left, tuple(day and day.year for day in days)) == (rest, years)


def test_files_pair_by_their_folders_whatever_the_case_and_format():
    paths = [
        "x/Before/1.PNG",
        "x/after/1.jpg",
        "x/after/2.jpg",
        "a/before/3.tif",
        "a/after/3.tif",
        "A/y/4.png",
        "B/y/4.png",
    ]
    assert couples_in(paths) == {
        "x/1.jpg": ("x/Before/1.PNG", "x/after/1.jpg"),
        "a/3.tif": ("a/before/3.tif", "a/after/3.tif"),
        "y/4.png": ("A/y/4.png", "B/y/4.png"),
    }
    assert turn_of("B/y/4.png") == turn_of("A/y/4.png") + 1


def test_classes_named_by_letters_are_not_pairs():
    assert is_set_of_pairs(["A/1.png", "B/1.png", "label/1.png"])
    assert not is_set_of_pairs(["A/1.png", "B/1.png", "C/1.png"])
    assert not is_set_of_pairs(["A/1.png", "B/2.png"])


@pytest.mark.parametrize(
    ("path", "date"),
    [
        ("2019.tif", "2019"),
        ("site_20190601_v2.tif", "2019-06-01"),
        ("survey 2024-05/site 2019.tif", "2019"),
        ("2015/tile_2000_1000.tif", "2015"),
        ("2019/06/01/x.tif", "2019-06-01"),
        ("2019年6月.tif", "2019-06"),
        ("2019/tile_2098_1024.tif", "2019"),
        ("tile_120190.tif", ""),
    ],
)
def test_a_name_gives_as_much_of_a_date_as_it_has(path, date):
    assert date_in(path) == date


def test_a_table_of_pairs_names_the_line_or_the_columns_at_fault():
    rows = read_pairs(read_cells(b"Pairs\n\nID;Image B;Image A\n7;b.png;a.png\n", "p.csv"))
    assert [row[1:] for row in rows] == [("a.png", "b.png", "7")]
    assert read_pairs(read_cells(b"before,after", "p.csv")) == []

    for text, cause in (("x,y\na.png,b.png", "This one has x, y"), ("before,after\na.png,b.png\nc.png,", "Line 3")):
        with pytest.raises(InputError, match=cause):
            read_pairs(read_cells(text.encode(), "p.csv"))


def test_a_cell_that_one_date_lacks_is_no_change():
    tokens, pixels = np.random.default_rng(0).normal(size=(2, 16, 8)), np.ones((2, 8, 8, 3), np.uint8)
    tokens[1, 8:] = tokens[0, 8:]
    assert change_between(*pooled(tokens, pixels, 2)) > 0.9

    pixels[1, :4] = 0
    assert change_between(*pooled(tokens, pixels, 2)) < 0.01


def test_a_pairs_score_splits_into_scores_of_its_chips():
    before, after, on_before, on_after = np.random.default_rng(0).normal(size=(4, 8))
    probe = probe_of(on_before, on_after, 3)
    assert joined(before, after, 0.5) @ probe == pytest.approx(before @ on_before + after @ on_after + 1.5, rel=1e-4)
    assert np.allclose(reversed_pairs(joined(before, after, 0.5)[None]), joined(after, before, 0.5), atol=1e-5)
    assert np.allclose(np.hstack(parts_of(probe)), np.r_[on_before, on_after, 3], atol=1e-5)


@pytest.mark.parametrize("exact_up_to", [10_000, 100])
def test_the_index_finds_what_scoring_every_pair_does(exact_up_to, monkeypatch):
    for name, value in {"EXACT_UP_TO": exact_up_to, "COMPONENTS": 16, "AT_LEAST": 200}.items():
        monkeypatch.setattr(index, name, value)
    dice, pairs = np.random.default_rng(0), PairIndex(32)
    chips = normalise(dice.normal(size=(900, 32)) / np.arange(1, 33)).astype(np.float16)
    sides, changes = dice.integers(900, size=(3000, 2)), dice.random(3000)
    pairs.put(0, chips, sides[:1000], changes[:1000])
    pairs.nearest(np.ones(65), 1)
    pairs.put(1000, chips, sides[1000:], changes[1000:])

    probe, among = dice.normal(size=65), dice.random(3000) < 0.5
    exact = np.where(among, pairs.vectors(np.arange(3000)) @ probe, -np.inf)
    assert pairs.nearest(probe, 10, among=among).tolist() == np.argsort(-exact)[:10].tolist()
    assert len(pairs.nearest(probe, 10, among=np.zeros(3000, bool))) == 0


def test_building_and_demolition_find_opposite_pairs_and_standing_houses_are_neither():
    things = dict(zip(["houses", "trees", OPEN_GROUND], normalise(np.eye(3, 8) + 0.1), strict=True))
    grids = np.array([[vector] * 4 for vector in things.values()])
    names = {(1, 0): "built", (0, 1): "torn down", (0, 0): "standing", (1, 1): "forest", (1, 2): "felled"}
    sides = np.array(list(names))
    vectors = joined(grids[sides[:, 0], 0], grids[sides[:, 1], 0], change_between(*grids[sides.T]))
    seeker = Seeker(things.__getitem__, vectors, grids.__getitem__)

    def best(text):
        return list(names.values())[
            seeker.reranked(text, standing(vectors, seeker.probe(text), vectors), vectors, sides).argmax()
        ]

    assert best("houses were built") == best("houses built where trees stood") == "built"
    assert best("houses were torn down") == "torn down"
    assert best("trees turned into bare land") == "felled"
    assert best(str(Change(is_still=True))) in ("standing", "forest")


def test_a_map_has_each_score_at_its_place():
    shapes = np.array(
        [shapely.box(10, 50, 10.01, 50.01), shapely.box(10.02, 50, 10.03, 50.01), shapely.Point(10.015, 50.02)]
    )
    with MemoryFile(as_geotiff(shapes, np.array([0.9, 0.2, 0.7]), 0.7)) as file, file.open() as raster:
        places = [(10.005, 50.005), (10.025, 50.005), (10.015, 50.005)]
        assert raster.crs == rasterio.CRS.from_epsg(4326)
        assert np.allclose(list(raster.sample(places)), [(0.9, 1), (0.2, 0), (np.nan, np.nan)], equal_nan=True)
        assert (raster.read(1) == np.float32(0.7)).any()

    features = json.loads(b"".join(as_geojson(shapes[:2], [{"name": '房"\n'}, {}])))["features"]
    assert shapely.geometry.shape(features[0]["geometry"]).equals(shapes[0])
    assert features[0]["properties"] == {"name": '房"\n'}
