from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.context.conditions import Conditions
from retrieval.context.records import Vocabulary
from retrieval.reports.passages import Passage
from retrieval.reports.periods import Clock, Question
from retrieval.reports.reading import read_report
from retrieval.reports.searches import read_search, things_sought
from retrieval.reports.sentences import Reader
from retrieval.thesaurus import Entry, Thesaurus

ZONES = (
    "东北片区",
    "西南片区",
    "3号地块",
    "4号地块",
    "5号地块",
    "North Zone",
    "Riverside",
    "Block A",
    "Block B",
    "Block C",
)
FIELDS = tuple(f"Field {number}" for number in (3, 4, 5, 12))
VOCABULARY = Vocabulary((*ZONES, *FIELDS), {"crop": ("maize", "小麦"), "sprayed": ("yes", "no")}, ("rh_pct", "slope"))
THESAURUS = Thesaurus([Entry("leaf rust", ("red spots on the leaves", "叶锈病")), Entry("maize", ("玉米", "corn"))])
READER = Reader(VOCABULARY, THESAURUS)
THURSDAY = date(2024, 7, 25)


def read(text, clock=Clock(THURSDAY)):  # noqa: B008
    return READER.read(text, clock)


def days(text, clock=Clock(THURSDAY)):  # noqa: B008
    conditions = read(text, clock).setting.conditions
    return " ".join(f"{day:%y%m%d}" for day in (conditions.start, conditions.end) if day)


@pytest.mark.parametrize(
    ("texts", "meant"),
    [
        ("7月中旬|mid-July|七月十一日至二十日|11-20 July|July 11-20, 2024|7/11-7/20", "240711 240720"),
        ("6月底至7月初|late June to early July|21.06.2024 - 10.07.2024", "240621 240710"),
        ("28 Dec - 3 Jan|12月28日到1月3日", "231228 240103"),
        ("in September|去年9月|9月份", "230901 230930"),
        ("last week|上周|the week of July 15|Monday to Sunday last week", "240715 240721"),
        ("since Monday|本周|近四天|in the past 4 days", "240722 240725"),
        ("last Tuesday|前天|Tue 23 Jul|Field 3, 2024-07-23|2024/7/23，3号地块|3号地块，23号", "240723 240723"),
        ("上周二|Tuesday of last week|二〇二四年七月十六日", "240716 240716"),
        ("2024年5-6月|五六月份|from May through June", "240501 240630"),
        ("1/3 of Field 3|scored 3/5|3.5亩|鲁花14号|it may be 20 plants|worse than last year|30 February", ""),
    ],
)
def test_each_way_of_writing_a_period_gives_the_same_days(texts, meant):
    assert {text: days(text) for text in texts.split("|")} == dict.fromkeys(texts.split("|"), meant)


@given(st.dates(date(1990, 1, 1), date(2060, 1, 1)), st.integers(0, 360))
def test_a_day_with_no_year_is_the_latest_that_is_not_after_the_report(written, ago):
    day = date.fromordinal(written.toordinal() - ago)
    for text in (f"{day.month}月{day.day}日", f"on {day.day} {day:%B}", f"{day:%b} {day.day}"):
        assert days(text, Clock(written)) == f"{day:%y%m%d} {day:%y%m%d}"


def test_what_could_be_either_of_two_dates_is_asked_about():
    assert read("Rust on 03/04/2024").setting.question == Question.ORDER
    assert read("Rust on 3 April", Clock()).setting.question == Question.WRITTEN
    assert days("on 03/04/2024", Clock(day_first=False)) == "240304 240304"


@pytest.mark.parametrize(
    ("text", "zones"),
    [
        ("东北、西南两个片区", ZONES[:2]),
        ("the NE zone and 西南片", ZONES[:2]),
        ("7月3号至5号，三至五号地", ZONES[2:5]),
        ("blocks a-c", ZONES[7:]),
        ("Fields 3, four and #12 on 5 July", ("Field 3", "Field 4", "Field 12")),
        ("Field 3, 12 plants, and Riversde", ("Field 3", "Riverside")),
        ("northern leaf blight in the north corner of plot 5", ("Field 5",)),
        ("东北风，3号大棚，4号地块西南部", ("4号地块",)),
        ("Block 3, Field 31 and everywhere except Riverside", ()),
    ],
)
def test_zones_are_found_as_people_spell_and_list_them(text, zones):
    assert read(text).setting.conditions.zones == zones


@pytest.mark.parametrize(
    ("text", "seen", "absent"),
    [
        ("No sign of rust.", "", "rust"),
        ("No rust, blight or mildew was seen, only some aphids.", "aphids", "rust,blight,mildew"),
        ("No rust, mildew, smut.", "", "rust,mildew,smut"),
        ("What looked like rust turned out to be sunscald.", "sunscald", ""),
        ("Is there rust in Field 3?", "", ""),
        ("rust?", "", ""),
        ("Yellowing (rust?) and lodging (wind?)", "yellowing,lodging", ""),
        ("No rust was found in NE or seen in SW.", "", "rust"),
        ("No rust in NE, observed on 5 July.", "", "rust"),
        ("Zone: Field 3; Rust: no; Observed: 2024-07-15", "", "rust"),
        ("Rust and blight were not found.", "", "rust,blight"),
        ("We checked Field 5 for armyworm but found none.", "", "armyworm"),
        ("Scouts found frogeye and no slugs.", "frogeye", "slugs"),
        ("Stripe rust has not spread, and lodging is not heavy.", "stripe rust,lodging", ""),
        ("Red spots on the leaves of the corn.", "red spots on the leaves", ""),
        ("Rust: no; Blight: yes; Mown: no", "blight", "rust"),
        ("Rust may appear. Watch for aphids", "", ""),
        ("We saw heavy rain, and the truck was found stuck.", "", ""),
        ("锈病、白粉病均未发现，但有少量粘虫。", "粘虫", "锈病,白粉病"),
        ("无人机发现违规堆土，鼠害不轻。", "违规堆土,鼠害", ""),
        ("预计可能发生锈病，建议防治蚜虫，车辆出现故障。", "", ""),
    ],
)
def test_things_are_seen_absent_or_only_spoken_of(text, seen, absent):
    assert [",".join(read(text).things(seen=is_seen)) for is_seen in (True, False)] == [seen, absent]


def test_each_thing_has_the_place_of_its_own_clause():
    mentions = read("Rust and smut in Field 3, aphids in Field 4 but not in Field 5.").mentions
    assert [one.setting.conditions.zones for one in mentions] == [("Field 3",), ("Field 3",), ("Field 4",)]


@pytest.mark.parametrize(
    "text",
    [
        "Rust was absent from NE and present in SW",
        "No rust in the NE zone, but the SW zone had it.",
        "东北片区未见锈病，西南片区有发生。",
    ],
)
def test_what_is_absent_from_one_zone_may_be_seen_in_the_next(text):
    found = [(one.seen, *one.setting.conditions.zones) for one in read(text).mentions]
    assert found == [(False, "东北片区"), (True, "西南片区")]


@pytest.mark.parametrize(
    ("texts", "zones"),
    [
        ("东南片区有锈病。|河西片区有锈病。|Rust in the south-east zone.|The SE zone has rust.", ()),
        ("Rust in Block F.|Rust at Hilltop Farm.", ()),
        ("该片区有锈病。|Rust in the south-east corner.|Rust in the eastern area.|A field has rust.", ("Field 3",)),
    ],
)
def test_a_zone_that_is_in_no_table_is_not_the_one_before_it(texts, zones):
    for text in texts.split("|"):
        *_, last = read_report([Passage("Smut in Field 3.", 0), Passage(text, 0)], READER, Clock(THURSDAY))
        assert [one.setting.conditions.zones for one in last.mentions] == [zones], text


def test_attributes_and_bounds_meet_the_columns_in_either_language():
    conditions = read("玉米地湿度超过80%, slope between 2 and 4.5, no rust").setting.conditions
    assert conditions == Conditions(attributes={"crop": ("maize",)}, ranges={"rh_pct": (80, None), "slope": (2, 4.5)})


@pytest.mark.parametrize(
    "text",
    [
        "boats that may be moored",
        "3 tanks",
        "a march of 20 people",
        "ＡＢ  runway 09/27",
        "东北方向的两条跑道",
        "plot 99",
        "a block of flats",
        "A block of flats",
        "a riverside path",
        "June beetles",
        "last year's stubble",
        "fields without maize",
        "没有小麦的地块",
        "操场四周三面环水",
        "山上月牙泉",
        "1号跑道",
        "24/7 gas station",
        "十月稻",
        "东北虎的栖息地",
    ],
)
def test_an_ordinary_search_comes_back_as_it_was(text):
    assert read_search(text, READER, THURSDAY, list) == (text, Conditions())


def test_a_search_keeps_the_words_that_say_what_to_look_for():
    assert read_search("Rust was seen on maize in Field 3 in mid-July", READER, THURSDAY, list)[0] == "Rust on maize"
    assert read_search("fields without rust since May", READER, THURSDAY, list)[0] == "fields without rust"


@pytest.mark.parametrize("text", ["rust on 24/7", "七月锈病", "七月农田", "七月拍的玉米", "东北玉米", "7月的十月稻"])
def test_a_date_or_a_zone_that_is_no_part_of_a_name_is_a_condition(text):
    conditions = read_search(text, READER, THURSDAY, list)[1]
    assert conditions.zones or conditions.start.month == 7


def test_a_central_zone_is_not_the_middle_of_a_month_or_of_a_town():
    reader = Reader(Vocabulary(("Central Zone",)), Thesaurus())
    meant = Conditions(date(2024, 7, 11), date(2024, 7, 20), ("Central Zone",))
    assert read_search("rust in the central zone in mid-July", reader, THURSDAY, list) == ("rust", meant)
    assert read_search("市中心的广场", reader, THURSDAY, list) == ("市中心的广场", Conditions())


def test_a_search_for_a_kind_is_for_its_varieties_and_not_the_other_way():
    keys = ["leaf rust", "stem rust", "crust", "aphid"]
    assert things_sought("rust", keys, READER) == ["leaf rust", "stem rust"]
    assert things_sought("玉米 叶锈病", keys, READER) == ["leaf rust"]


def test_a_lay_word_for_two_things_makes_no_synonyms_of_them():
    thesaurus = Thesaurus([Entry("rust", ("spots",)), Entry("blight", ("spots",))])
    assert thesaurus.wordings("Spots on wheat") == ["Spots on wheat", "rust on wheat", "blight on wheat"]
    assert [thesaurus.term_for(word) for word in ("spots", "Rusts")] == ["spots", "rust"]
    assert thesaurus.synonyms("rust") == ["rust", "spots"]


def test_a_new_entry_has_only_the_reports_that_it_bears_on_read_again():
    def bears_on(text, entry):
        wider = Reader(VOCABULARY, Thesaurus([*THESAURUS.entries, entry]))
        return wider.fingerprint_on([text]) != READER.fingerprint_on([text])

    assert not bears_on("Leaf rust was seen.", Entry("smut", ("黑粉病",)))
    assert bears_on("Leaf rust was seen.", Entry("rust", ("锈病",)))
    assert bears_on("It was flooded.", Entry("flooding", ("洪水",)))
    assert bears_on("Rust in the top paddocks.", Entry("Field 3", ("top paddock",)))


PIECES = """0 3 12 31 99 2024 ٣ ² - / . , : ( to and no not last since before week May July the Field fields rust found
    月 日 号 年 至 、 十 三 两 上周 近 天 前 中旬 地块 东北 未 病 湿度 超过 İ ſ ▪"""


@given(st.lists(st.sampled_from([*PIECES.split(), *" " * 12]), max_size=14).map("".join))
def test_any_text_is_read_and_its_dates_are_in_order(text):
    conditions = read(text).setting.conditions
    assert (conditions.start or date.min) <= (conditions.end or date.max)
