"""Small whole numbers, in digits or in English or Chinese words."""

import re
import unicodedata

ONES = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty""".split()  # noqa: SIM905
PLACES = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()  # noqa: SIM905
VALUES = {
    **{word: value for words in (ONES, PLACES) for value, word in enumerate(words, 1)},
    **{"thirty": 30, "thirtieth": 30, "a": 1, "an": 1, "couple": 2},
}

CARDINAL = rf"(?:(?:twenty|thirty)[- ])?(?:{'|'.join(reversed(ONES))}|thirty)(?![a-z])"
ORDINAL = rf"(?:(?:twenty|thirty)[- ])?(?:{'|'.join(PLACES)}|thirtieth)(?![a-z])"
CHINESE = "(?:(?:[二三四五六七八九]?十|廿)[一二三四五六七八九]?|[一二两三四五六七八九])"


def number(text: str) -> int:
    if digits := re.search(r"\d+", text):
        return int(digits[0])
    if words := re.findall("[a-z]+", text.lower()):
        return sum(VALUES[word] for word in words)

    tens, ten, ones = text.replace("两", "二").replace("廿", "二十").replace("○", "〇").rpartition("十")
    return 10 * _digits(tens or "一") + _digits(ones) if ten else _digits(ones)


def _digits(text: str) -> int:
    return int("".join(str(int(unicodedata.numeric(digit))) for digit in text) or 0)
