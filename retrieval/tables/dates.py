"""Dates as people type them, in each order that their parts could have."""

import re
from calendar import monthrange
from datetime import date, timedelta

from retrieval.tables.numbers import LONGEST, plain

ORDERS = ("dmy", "mdy", "ymd")
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(MONTHS, start=1) for length in (3, 4, 9)}
WEEKDAY = r"(?: ?\(?(?:星期|周)[一二三四五六日天]\)?)?"
TIME = r"(?:[T ,_]*(?:[上下]午)? ?(?<!\d)\d{1,2}[:时点].*)?"
PARTS = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/.: ,年]+(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/.: ,月]+(\d{1,4})[日号.]?"
    + WEEKDAY
    + TIME,
    re.IGNORECASE,
)
PACKED = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[T_ ]?\d{4}(?:\d\d)?Z?|[T ]\d\d:.*)?")
MONTH_ALONE = (
    re.compile(r"(?P<year>\d{4}) ?[-/年] ?(?P<month>\d\d?|[a-z]{3,9}) ?(?:月份?)?", re.IGNORECASE),
    re.compile(r"(?P<month>\d\d?(?=[-/])|[a-z]{3,9})[-/., ]+(?P<year>\d{4})", re.IGNORECASE),
    re.compile(r"(?P<year>\d{4})(?P<month>\d\d)"),
)
YEARS = range(1900, 2101)
FIRST_SHORT_YEAR = 70  # "70" is 1970, and "69" is 2069
EXCEL_DAY_ZERO, UNIX_DAY_ZERO = date(1899, 12, 30), date(1970, 1, 1)
EXCEL_DAYS = range(20_000, 73_051)  # 1954 to 2099
UNIX_SECONDS = range(300_000_000, 4_102_444_800)  # 1979 to 2099


def read_date(text: str, order: str) -> date | None:
    """The day as it is written, whatever the time zone. `order` counts only where the text leaves it open."""
    found = PARTS.fullmatch(text := plain(text)) if len(text) <= LONGEST else None
    if not found:
        return None

    first, second, third = found.groups()
    if first.isalpha():
        order = "mdy"
    elif len(first) == 4 or "年" in text:
        order = "ymd"
    elif second.isalpha():
        order = "dmy"

    parts = dict(zip(order, (first, second, third), strict=True))
    if len(parts["y"]) not in (2, 4) or not (parts["y"] + parts["d"]).isdecimal():
        return None
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 1900 if year >= FIRST_SHORT_YEAR else 2000
    return day_of(year, _month_number(parts["m"]), int(parts["d"]))


def read_month(text: str) -> date | None:
    """The middle day of a month such as 2026-06, so that its other days are nearer to it than to the next month's."""
    found = next(filter(None, (form.fullmatch(plain(text)) for form in MONTH_ALONE)), None)
    first = day_of(int(found["year"]), _month_number(found["month"]), 1) if found else None
    return first and first.replace(day=(monthrange(first.year, first.month)[1] + 1) // 2)


def read_day_of_year(year: str, count: str) -> date | None:
    if not re.fullmatch(r"\d{4} \d{1,3}", f"{year} {count}") or not (first := day_of(int(year), 1, 1)):
        return None
    day = first + timedelta(days=int(count) - 1)
    return day if day.year == first.year else None


def read_counted(text: str) -> date | None:
    """A date in digits alone: 20240715, Excel's 45488, or the seconds or milliseconds since 1970."""
    if packed := PACKED.fullmatch(text):
        return day_of(*map(int, packed.groups()))
    if not re.fullmatch(r"\d{5,13}(\.\d+)?", text):
        return None

    count = int(float(text))
    if count in EXCEL_DAYS:
        return EXCEL_DAY_ZERO + timedelta(days=count)
    seconds = next((seconds for seconds in (count, count // 1000) if seconds in UNIX_SECONDS), None)
    return UNIX_DAY_ZERO + timedelta(seconds=seconds) if seconds else None


def _month_number(text: str) -> int:
    return int(text) if text.isdecimal() else MONTH_NUMBERS.get(text.lower(), 0)


def day_of(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in YEARS else None
    except (ValueError, OverflowError):
        return None
