"""Numbers as people type them, with a point or with a comma before the decimals."""

import re
import unicodedata
from collections.abc import Set
from math import isfinite

MARKS = ("point", "comma")
# In any column. "None" and "无" are not here: they say something of a disease or a crop.
BLANK = re.compile(r"n/a|nan|nat|null|<na>|[-–—/]+|#[a-z/0]+[!?]|#n/a", re.IGNORECASE)
NO_FIGURE = {"na", "none", "nil", "?", ".", "missing", "unknown", "无", "缺测", "缺失", "未知"}
SIGNED = re.compile(r"\((?P<owed>.+)\)|(?P<trailed>.+)-|(?P<plain>.+?) ?(?:%|°C?|mm)?")
DIGITS = r"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
WRITTEN = {
    "point": (re.compile(DIGITS.format(thousands=",", mark=".")), str.maketrans("", "", ", '")),
    "comma": (re.compile(DIGITS.format(thousands=".", mark=",")), str.maketrans(",", ".", ". '")),
}
CODE = re.compile(r"0\d+|\d{16,}")
DEGREES = re.compile(
    r"(?P<before>[NSEW]|[东西]经|[南北]纬|-)? ?(?P<degrees>\d+(?:\.\d+)?) ?[°度]? ?"
    r"(?:(?<=[°度 ])(?P<minutes>\d+(?:\.\d+)?) ?['′’分] ?(?:(?P<seconds>\d+(?:\.\d+)?) ?(?:[\"”秒]|['′]{2}))?)?"
    r" ?(?P<after>[NSEW])?"
)
LONGEST = 60
# What weather services and loggers write where they have no reading. 99 and 99.9 are too often real.
NO_READING = re.compile(r"-9{2,}(\.9+)?|9{3,}(\.9+)?|99\.99|99999[08]|-[67]999|-?888+8|-?3276\.?[678]|327(00|44)|65535")
HIGHEST_PRESSURE = 1100


def is_blank(text: str) -> bool:
    return bool(BLANK.fullmatch(text))


def is_missing(text: str) -> bool:
    """Whether it stands for an empty cell among numbers or dates."""
    return is_blank(text) or text.lower() in NO_FIGURE


def is_code(text: str) -> bool:
    """Such as 007, which would not survive being a number."""
    return bool(CODE.fullmatch(text))


def stand_ins(numbers: Set[float], *, high_too: bool) -> set[float]:
    """The codes for no reading that lie far outside a column's other numbers. A pressure of 999 does not."""
    codes = {number for number in numbers if abs(number) >= 99 and NO_READING.fullmatch(f"{number:.12g}")}
    rest = [0, *(numbers - codes or [HIGHEST_PRESSURE])]
    low, high = 2 * min(rest), 3 * max(rest)
    return {code for code in codes if code < low or (high_too and code > high)}


def plain(text: str) -> str:
    """With full-width digits and the typographic minus made plain."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")


def read_number(text: str, mark: str) -> float | None:
    pattern, to_python = WRITTEN[mark]
    if len(text) > LONGEST:
        return None

    sign = 1
    if not pattern.fullmatch(text):
        signed = SIGNED.fullmatch(plain(text))
        if not signed or not pattern.fullmatch(text := signed[str(signed.lastgroup)]):
            return None
        sign = 1 if signed.lastgroup == "plain" else -1

    number = sign * float(text.translate(to_python))
    return number if isfinite(number) else None


def read_degrees(text: str) -> float | None:
    """Such as 116°23'28"E."""
    found = DEGREES.fullmatch(plain(text)) if len(text) <= LONGEST else None
    if not found:
        return None

    degrees, minutes, seconds = (float(found[part] or 0) for part in ("degrees", "minutes", "seconds"))
    is_negative = (found["before"] or found["after"] or "E")[0] in "-SW西南"
    return (-1 if is_negative else 1) * (degrees + minutes / 60 + seconds / 3600)
