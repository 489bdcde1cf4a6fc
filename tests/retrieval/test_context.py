from datetime import date, timedelta

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from retrieval.context.clues import kept_by
from retrieval.context.conditions import Conditions
from retrieval.context.evidence import weigh
from retrieval.context.facts import Facts
from retrieval.context.joins import Join, Observations
from retrieval.context.records import Record, Sighting
from retrieval.context.weights import Judged, Weights, learn_weights

JULY = date(2026, 7, 1)
WEST = Record("West", geometry=shapely.box(0, 0, 0.1, 0.1), values={"crop": "maize"})
EAST = Record("East", geometry=shapely.box(0.1, 0, 0.2, 0.1), values={"crop": "wheat"})
MID_JULY = Conditions(date(2026, 7, 11), date(2026, 7, 20))


def day(number):
    return JULY + timedelta(number - 1)


def chip(west, side=0.01):
    return shapely.box(west, 0.05, west + side, 0.05 + side)


def facts_of(*items, zones=(WEST, EAST), observations=()):
    """Each item is a day of July, a shape and its own values. Any may be None."""
    days = np.array([day(number).toordinal() if number else np.nan for number, _, _ in items], dtype=np.float32)
    own = Join([values or {} for *_, values in items], np.arange(len(items)), np.arange(len(items)))
    shapes = np.array([shape for _, shape, _ in items], dtype=object)
    return Facts(days, shapes, [own], zones, [Observations(table) for table in observations])


def cells(facts, column):
    found = facts.column(column)
    return [found.cell(item) if code >= 0 else None for item, code in enumerate(found.codes)]


@st.composite
def archives(draw):
    item = st.tuples(
        st.none() | st.integers(1, 31),
        st.none() | st.integers(0, 29).map(lambda step: chip(step / 100)),
        st.none() | st.fixed_dictionaries({"height": st.integers(0, 9).map(float)}),
    )
    return draw(st.lists(item, min_size=1, max_size=25))


@given(archives())
def test_a_filter_keeps_exactly_the_items_known_to_meet_it(items):
    filters = Conditions(day(5), day(25), ("west",), attributes={"Crop": ("MAIZE",)}, ranges={"height": (2, None)})
    meets = [
        bool(number and 5 <= number <= 25 and shape and shape.centroid.x < 0.1 and values and values["height"] >= 2)
        for number, shape, values in items
    ]
    assert kept_by(filters, facts_of(*items)).tolist() == meets


@given(archives())
def test_an_item_of_which_nothing_is_known_scores_midway_among_the_others(items):
    context = Conditions(day(11), day(20), ("West",), ranges={"height": (2, 4)})
    evidence = weigh(facts_of(*items, (None, None, None)), [context], [Sighting("a.txt", "", context)])

    for scores in evidence.sources.values():
        assert scores[-1] == 0.5 and scores[:-1].min() - 1e-5 <= 0.5 <= scores[:-1].max() + 1e-5
        assert ((scores >= 0) & (scores <= 1)).all()
    assert evidence.why(len(items)) == []
    assert all(isinstance(words, str) for item in range(len(items)) for words in evidence.why(item))


def test_context_that_no_item_can_answer_has_no_share():
    evidence = weigh(facts_of((None, None, None), zones=()), [Conditions(day(1), day(2), ("West",))])
    assert Weights().shares(evidence.sources) == {}


def test_the_nearer_scores_higher_and_says_how_near():
    facts = facts_of((15, chip(0.05), None), (23, chip(0.11), None), (1, chip(0.19), None))
    evidence = weigh(facts, [Conditions(day(11), day(20), ("West",), attributes={"crop": ("maize",)})])

    assert all(np.diff(evidence.sources["date"]) < 0) and all(np.diff(evidence.sources["place"]) < 0)
    assert evidence.why(0) == ["within the dates", "in West", "crop is maize"]
    assert evidence.why(1) == ["3 days after the dates", "1.7 km from West", "crop is wheat, not maize"]


def test_an_item_must_fit_one_context_whole_and_not_half_of_each():
    facts = facts_of((2, chip(0.05), None), (28, chip(0.15), None), (2, chip(0.15), None))
    sources = weigh(facts, [Conditions(day(1), day(3), ("West",)), Conditions(day(27), day(29), ("East",))]).sources

    total = sources["date"] + sources["place"]
    assert total[2] < min(total[:2])


def test_a_chip_is_in_each_zone_that_it_overlaps_and_takes_the_values_of_the_largest_part():
    plot = Record("Plot", geometry=chip(0.051, 0.001), values={"owner": "Li"})
    facts = facts_of(
        *((1, chip(west), None) for west in (0.09, 0.097, 0.05)),
        (1, chip(0.05), {"crop": "rice"}),
        zones=(WEST, EAST, plot),
    )
    assert kept_by(Conditions(zones=("East",)), facts).tolist() == [False, True, False, False]
    assert cells(facts, "crop") == ["maize", "wheat", "maize", "rice"]
    assert cells(facts, "owner") == [None, None, "Li", "Li"]


def test_a_field_with_a_row_for_each_season_gives_that_of_the_nearest():
    seasons = [Record("F", day(number), WEST.geometry, {"crop": crop}) for number, crop in ((1, "rape"), (30, "soy"))]
    assert cells(facts_of((3, chip(0), None), (28, chip(0), None), zones=seasons), "crop") == ["rape", "soy"]


def test_a_chip_across_the_date_line_is_not_in_every_zone():
    across = shapely.Polygon([(179.99, 0), (-179.99, 0), (-179.99, 0.1), (179.99, 0.1)])
    assert not kept_by(Conditions(zones=("West",)), facts_of((1, across, None))).any()


def test_observations_join_by_the_nearest_station_that_has_the_day():
    near, far = shapely.Point(0, 0.05), shapely.Point(0.3, 0.05)
    rows = [(near, 1, 80), (near, 1, 90), (near, 2, 50), (far, 1, 10), (far, 20, 20)]
    table = [Record("", day(number), place, {"humidity": float(value)}) for place, number, value in rows]

    items = [(1, chip(0)), (1, chip(0.25)), (4, chip(0)), (20, chip(0)), (12, chip(0)), (1, chip(5)), (None, chip(0))]
    facts = facts_of(*((*item, None) for item in items), observations=[table])
    assert cells(facts, "humidity") == [85, 10, 50, 20, None, None, None]


def test_observations_join_by_a_zone_by_a_files_own_word_or_to_everything():
    by_name = [Record(name, day(1), values={"rain": rain}) for name, rain in (("west", 1.0), ("Hill farm", 2.0))]
    general = [Record(day=day(1), values={"wind": 3.0})]
    facts = facts_of(
        (1, chip(0), None), (1, None, {"farm": "hill farm"}), (1, None, None), observations=[by_name, general]
    )
    assert (cells(facts, "rain"), cells(facts, "wind")) == ([1, 2, None], [3, 3, 3])


def test_weather_counts_as_asked_or_else_by_its_likeness_to_that_of_the_dates():
    table = [Record(day=day(number), values={"humidity": 90.0 if number > 10 else 40.0}) for number in range(1, 32)]
    facts = facts_of((30, None, None), (2, None, None), observations=[table])

    asked, unasked = weigh(facts, [Conditions(ranges={"humidity": (80, None)})]), weigh(facts, [MID_JULY])
    assert [asked.why(item) for item in (0, 1)] == [["humidity above 80 (90)"], ["humidity not above 80 (40)"]]
    assert unasked.sources["weather"][0] > 0.5 > unasked.sources["weather"][1]


def test_a_report_speaks_for_what_is_near_it_in_both_place_and_time():
    sighting = Sighting("july.docx", "Rust in the west.", Conditions(day(12), day(12), ("West",)))
    evidence = weigh(facts_of((15, chip(0), None), (15, chip(0.19), None), (31, chip(0), None)), [], [sighting])

    assert evidence.sources["reports"].argmax() == 0
    assert evidence.why(0) == ["3 days from the report july.docx, in West"]


@pytest.mark.parametrize("telling", ["look", "date"])
def test_learned_weights_go_to_what_tells_matches_from_rejections(telling):
    dice = np.random.default_rng(0)
    match = dice.random(400) < 0.5
    scores = {name: dice.normal(0.4 + 0.2 * match * (name == telling), 0.1) for name in ("look", "date", "place")}
    weights = learn_weights([Judged(scores.pop("look"), scores, match)])

    shares = weights.shares(scores)
    assert weights.metadata < 0.2 if telling == "look" else shares["date"] > 0.7 > 0.2 > shares["place"]


def test_a_filter_on_a_numeric_column_matches_a_long_id_digit_for_digit():
    ids = [220122104205001, 220122104205002, 220122104205010]
    facts = facts_of(*((None, None, {"parcel": float(parcel)}) for parcel in ids))
    for wanted in ids:
        kept = kept_by(Conditions(attributes={"parcel": (str(wanted),)}), facts)
        assert kept.tolist() == [parcel == wanted for parcel in ids]
