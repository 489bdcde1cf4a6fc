"""The ways in which people write a period. A form's named groups say what it holds."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from dateutil.parser import parserinfo

from retrieval.phrases import BLANK, Found, has_chinese
from retrieval.reports.numerals import CARDINAL, CHINESE, ORDINAL, number
from retrieval.reports.periods import LAST, Period

NAMES = parserinfo()
MONTH_NAME = rf"(?:{'|'.join(name for names in NAMES.MONTHS for name in reversed(names))})(?![a-z])"
UNIT = (
    r"\s*(?:[%°℃]|(?:percent|per|[mck]?m|ha|hectares?|acres?|mu|kg|inch(?:es)?|ft|feet|met(?:re|er)s?|degrees?|"
    r"plants?|rows?|leaves|trees?|fields|plots|samples?|traps?|days?|weeks?|hours?|[ap]m)(?![a-z])|"
    r"[亩株头只个处米度倍次天级成万]|公[顷里斤]|[毫厘]米)"
)
PARTS_OF_A_MONTH = {
    r"(?:first|1st) half|上半月?|前半月": (1, 15),
    r"(?:second|2nd|latter|last) half|下半月?|后半月": (16, LAST),
    r"(?:first|1st) week|week (?:1|one)|第[一1]个?(?:周|星期)": (1, 7),
    r"(?:second|2nd) week|week (?:2|two)|第[二2]个?(?:周|星期)": (8, 14),
    r"(?:third|3rd) week|week (?:3|three)|第[三3]个?(?:周|星期)": (15, 21),
    r"(?:fourth|4th) week|week (?:4|four)|第[四4]个?(?:周|星期)": (22, 28),
    r"(?:last|final) week|最后一个?(?:周|星期)": (-7, LAST),
    r"first (?:two|2) weeks|first fortnight|[前头]两周": (1, 14),
    r"(?:last|final) (?:two|2) weeks|最?后两周": (-14, LAST),
    r"上、?中旬|中上旬": (1, 20),
    r"中、?下旬": (11, LAST),
    r"early|beginning|start|first (?:ten|10|few) days|上旬|初旬?(?![步见次发])": (1, 10),
    r"middle|mid|中旬|(?<=月)中(?![部心间度等])": (11, 20),
    r"late|end|last (?:ten|10|few) days|下旬|底|末": (21, LAST),
}
AGO: dict[str, dict[str, Any]] = {
    "days_ago": {
        r"大前天": (3, 3),
        r"(?:the )?day before yesterday|(?<![目之此以提])前[天日晚](?![气桥井])": (2, 2),
        r"yesterday|last night|昨[天日晚夜]": (1, 1),
        r"today|tonight|this (?:morning|afternoon|evening)|今[天日早晨晚]|本日": (0, 0),
    },
    "weeks_ago": {
        r"(?:the )?week before last|上上个?(?:周|星期|礼拜)": 2,
        r"(?:last|previous) (?:week|wk)|上一?个?(?:周|星期|礼拜)": 1,
        r"this (?:week|wk)|(?:本|这一?个?)(?:周|星期|礼拜)": 0,
    },
    "months_ago": {
        r"上上个?月": 2,
        r"(?:last|previous) month|上一?个?月": 1,
        r"this month|(?:本|这个?|当)月": 0,
    },
    "years_ago": {r"前年": 2, r"last year|去年|上年": 1, r"this year|今年|本年": 0},
}
DAYS_IN = {r"days?|天|日": 1, r"weeks?|周|星期|礼拜": 7, r"fortnight|半个?月": 14, r"months?|月": 30}


def _after(words: str) -> str:
    """A look-behind has one length, so each word needs its own."""
    return "(?:" + "|".join(rf"(?<=\b{word}[ -])" for word in words.split()) + ")"


# The pieces that forms are made of. Each may use those above it.
PIECES = {
    "UNIT": UNIT,
    "LED_IN": _after("in on of from since to by until till and during through between throughout before after dated"),
    "PEST": "(?:beetle|bug)s?",
    "SEEN": _after("seen found noted observed reported confirmed"),
    "LABELLED": "(?:(?<=date: )|(?<=日期:)|(?<=日期: )|(?<=[自从于]))",
    "MONTH": rf"(?P<month>{MONTH_NAME})(?:(?<![a-z][a-z][a-z][a-z][a-z])\.)?",
    "YEAR": r"(?P<year>(?:19|20)\d\d)(?!\d)",
    "DAY": rf"(?P<day>\d\d?(?:st|nd|rd|th)?(?!\d|[.:,]\d(?!\d\d\d))|{ORDINAL})",
    "PAIR": r"(?P<one>\d\d?)/(?P<two>\d\d?)(?![\d/])",
    "PART": f"(?P<part>{'|'.join(PARTS_OF_A_MONTH)})",
    "THE": _after("the last this past"),
    "SHORT_WEEKDAY": "(?-i:Mon|Tues?|Wed|Thur?s?|Fri|Sat(?! [a-z]))",
    "WEEKDAY": r"(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day|{THE}weekend|{SHORT_WEEKDAY})",
    "COUNT": rf"(?P<count>\d\d?\d?|{CARDINAL}|{CHINESE}|an?(?= )|couple)",
    "LENGTH": f"(?P<length>{'|'.join(DAYS_IN)})",
    **{name.upper(): f"(?P<{name}>{'|'.join(words)})" for name, words in AGO.items()},
    "OF_YEAR": r"(?:,? ?(?:of )?{YEAR}(?!{UNIT})| ?['’](?P<short_year>\d\d)(?!\d)|,? (?:of )?{YEARS_AGO})?",
    "年": r"(?:(?P<year>(?:19|20)?\d\d|二[〇零○][〇零○一二三四五六七八九]{{2}}) ?年|{YEARS_AGO})",
    "月": r"(?:(?P<month>1[0-2]|0?[1-9]|十[一二]?|[一二三四五六七八九元]) ?月|{MONTHS_AGO})(?![牙形亮])份?",
    "日": rf"(?P<day>\d\d?(?!\d)|{CHINESE})",
    "周几": r"(?P<weekday>[一二三四五六日天末]|[1-7](?![\d号月]))",
    "至": "[-~—–至到、]",
    "中文": f"{BLANK}*,?[^ -~{BLANK}]",
}
IN_FIGURES = [
    r"{YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)(?:[t ]\d\d:[\d:]+z?|[日号])?",  # 2024-07-15
    r"(?P<year>20\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)(?!\d)",  # 20240715
    r"{YEAR}[-/](?P<month>0[1-9]|1[0-2])(?![\d-])",  # 2024-07
    r"(?P<month>\d\d?)/{YEAR}",  # 07/2024
    r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<two>\d\d?)(?P=mark){YEAR}",  # 15.7.2024
    r"(?P<one>\d\d?)/(?P<two>\d\d?)/(?P<short_year>\d\d)(?![\d/])",  # 7/15/24
    r"(?P<one>\d\d)(?P<mark>[-.])(?P<two>\d\d)(?P=mark)(?P<short_year>\d\d)(?!\d|[-.]\d)",  # 15.07.24
    # With no year, 7/15 and 7.15 are dates only where a fraction or a score would not stand.
    r"(?:^|{LED_IN}|{LABELLED}|(?<=\()|(?:(?<![a-z] )|{SEEN})(?=0\d|\d\d?/0))(?<!of ){PAIR}(?! of |{UNIT}|的)",
    rf"(?:^|(?<=[自从于{BLANK}]))" r"(?P<month>\d\d?)\.(?P<day>\d\d?)(?!{UNIT})(?=[ ,:]*{中文}|[-~]\d\d?\.\d)",
    r"{PAIR}(?= ?(?:[-–~至到]|to) ?\d\d?/\d)",
    rf"(?:(?<=[,{BLANK}-] )|(?<=[,{BLANK}]))" r"{PAIR}(?=[,:;.)]|$| -|{中文})(?!{UNIT}|的)",
    r"(?P<month>\d\d?)[./](?P<day>\d\d?)[日号]",
]
IN_ENGLISH = [
    r"(?:the )?{DAY}(?: of |[ -]?){MONTH}(?! be\b| have\b){OF_YEAR}",  # the 15th of July
    r"{DAY}-{MONTH}-(?:{YEAR}|(?P<short_year>\d\d)(?!\d|-[a-z]))",  # 15-Jul-24
    r"(?<!\bin ){MONTH} ?(?:the )?{DAY}(?![a-z]|{UNIT}){OF_YEAR}",  # July 15
    r"(?:the )?{PART}(?: part)?(?: of | in |[ -]*)(?:{MONTH}{OF_YEAR}|{MONTHS_AGO})",  # mid-July
    r"(?:the )?{PART} (?:of|in) the month",
    r"(?:the )?{DAY} (?:of )?{MONTHS_AGO}",  # the 3rd of last month
    # May, March and the short names are also other words.
    r"(?:{LED_IN}|{LABELLED}|(?!ma[yr]|june {PEST})(?=[a-z]{{4}})|(?=[a-z.]+,? (?:19|20)\d\d)){MONTH}{OF_YEAR}",
    r"(?-i:(?=Ma[yr]))(?P<month>may|march)(?![a-z]| (?:be|have|need|we|i|not|{PEST})\b){OF_YEAR}",
    r"(?<=day )(?:the )?(?P<day>\d\d?(?:st|nd|rd|th))",  # Tuesday the 9th
    _after("on since from between") + r"the (?P<day>\d\d?(?:st|nd|rd|th))(?! (?:row|leaf|day|week|visit|plot|field))",
    _after("in since during before after") + "{YEAR}(?!{UNIT})",
    r"(?:the )?(?:(?:past|last|previous) {COUNT} (?:of )?|past |(?<=the )last |(?=last f)last ){LENGTH}(?![a-z])",
    r"{COUNT} (?:of )?{LENGTH} (?P<ago>ago|back)",
    r"(?<!next ){WEEKDAY}(?![a-z])(?:,? (?:of )?{WEEKS_AGO})?",  # Tuesday of last week
    r"{WEEKS_AGO},? (?:on )?{WEEKDAY}(?![a-z])",
    r"(?P<before_today>last|this past) (?:{MONTH}(?! ?\d)|{WEEKDAY}(?![a-z]))",
]
IN_CHINESE = [
    r"(?:{年} ?)?{月} ?(?:的?{PART}|{日} ?(?:[日号]|(?={至})))?",  # 7月中旬, 七月十五日
    r"(?:{年} ?)?{月}(?P<day>\d\d?)(?![\d.]|{UNIT})(?=[^!-+\--~]|$)",  # 7月15
    r"(?P<year>(?:19|20)\d\d)年(?![代生])",
    r"(?<![第\d续]){日} ?日(?![内后前龄均])",  # 15日
    rf"(?:^|(?<=[-–—~至到、,(自从于和在{BLANK}]))"
    r"{日}号(?![线井楼机门桥闸渠船台样泵仓点站沟塘池坝库路跑馆厂码房院港])",
    r"(?:月(?=[初中底末])|(?=[上中下]+旬|[上下]半月)){PART}",  # 月底
    r"(?:{WEEKS_AGO}的?(?:周|星期)?|(?<![下每一两四])(?:周|星期|礼拜)){周几}(?![号周直些天片带圈])",  # 上周二
    r"(?:最近|(?<![附靠将接])近|过去的?|这(?=[两三几])) ?(?:{COUNT} ?个?|(?=半)){LENGTH}(?:以?来|内)?",  # 近十天
    r"{COUNT} ?个?{LENGTH}[以之]?(?P<ago>前)(?!后)",  # 三天前
]
# last week, 昨天. "Last year's stubble" is seen in this one.
IN_EITHER = [r"(?:(?<!the )(?:{WEEKS_AGO}|{MONTHS_AGO}(?![牙形亮]))|{DAYS_AGO}|{YEARS_AGO}(?!['’]s))(?![a-z])"]
# These are dates only as one end of a range: the 3 of "3 to 5 July", the 5 of 5至6月.
ENDS_OF_RANGES = [
    r"{PAIR}",
    r"(?P<month>\d\d?)\.(?P<day>\d\d?)(?!\d|{UNIT})",
    r"{MONTH}{OF_YEAR}",
    r"(?:the )?{DAY}(?![a-z]|{UNIT}){OF_YEAR}",
    r"(?:the )?{PART}(?![a-z])",
    r"{年}?(?P<month>\d\d?|[一二三四五六七八九十])(?=(?:{至}\d\d?|{至}?[一二三四五六七八九十]+)月)",
]
STARTS_A_WORD = r"(?:(?=[^ -~])|(?<![a-z\d])(?<!\d[./:]))"


def periods_in(text: str) -> Iterator[Found[Period]]:
    """Every reading of every form. They overlap."""
    is_chinese = has_chinese(text)
    for form, needs_partner in _compiled(is_chinese, bool(re.search("[A-Za-z]", text)), bool(re.search(r"\d", text))):
        for match in form.finditer(text):
            said = {name: words for name, words in match.groupdict().items() if words}
            period = replace(_period(said, is_chinese=is_chinese), needs_partner=needs_partner)
            if (period.month or 1) <= 12 and max(period.days or (1,)) <= LAST and period.month != 0:
                yield Found(match.start(), match.end(), period)


@cache
def _compiled(chinese: bool, english: bool, figures: bool) -> list[tuple[re.Pattern[str], bool]]:
    """Only the forms that a text could hold. Not at import, which every command would pay for."""
    pieces: dict[str, str] = {}
    for name, piece in PIECES.items():
        pieces[name] = piece.format(**pieces)
    return [
        (re.compile(f"{STARTS_A_WORD}(?:{form.format(**pieces)})", re.IGNORECASE), form in ENDS_OF_RANGES)
        for form in (*IN_FIGURES * figures, *IN_ENGLISH * english, *IN_CHINESE * chinese, *IN_EITHER, *ENDS_OF_RANGES)
    ]


def _period(said: dict[str, str], *, is_chinese: bool) -> Period:
    fields: dict[str, Any] = {name: _meaning(said[name], AGO[name]) for name in AGO if name in said}
    if written := said.get("year") or said.get("short_year"):
        year = number(written)
        fields["year"] = year if year > 99 else NAMES.convertyear(year)
    if "month" in said:
        fields["month"] = NAMES.month(said["month"]) or number(said["month"].replace("元", "一"))
    if "day" in said:
        fields["days"] = (number(said["day"]),) * 2
    if "part" in said:
        fields["days"] = _meaning(said["part"], PARTS_OF_A_MONTH) or _meaning(said["part"] + "旬", PARTS_OF_A_MONTH)
    if "weekday" in said:
        fields["weekdays"] = _weekdays(said["weekday"].lower())
    if "length" in said:
        days = number(said.get("count", "1")) * _meaning(said["length"], DAYS_IN) + said["length"].startswith("半")
        fields["days_ago"] = (days, days) if "ago" in said else (max(days - 1, 0), 0)
    if "one" in said:
        one, two = int(said["one"]), int(said["two"])
        month, day = (two, one) if one > 12 else (one, two)
        is_open = day <= 12 and day != month and not (is_chinese and "year" not in fields)
        fields |= {"month": month, "days": (day, day), "either_order": is_open}
    return Period(**fields, before_today="before_today" in said)


def _weekdays(word: str) -> tuple[int, int]:
    if word in ("weekend", "末"):
        return 5, 6

    day = NAMES.weekday(word[:3])
    if day is None:
        day = 6 if word in "日天" else number(word) - 1
    return day, day


def _meaning(words: str, meanings: Mapping[str, Any]) -> Any:
    return next((meaning for form, meaning in meanings.items() if re.fullmatch(form, words, re.IGNORECASE)), None)
