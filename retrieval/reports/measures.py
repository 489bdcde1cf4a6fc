"""Finds bounds on a table's columns of numbers: "humidity above 80%", "气温在25至30度"."""

import re
from collections.abc import Iterator, Sequence

from retrieval.phrases import Found, Phrases
from retrieval.thesaurus import Thesaurus

Bounds = tuple[float | None, float | None]

# Columns of weather are named in many ways, and seldom in the words or the language of a report.
WEATHER = (
    ("humidity", "relative humidity", "rh", "湿度", "相对湿度"),
    ("temperature", "temp", "气温", "温度"),
    ("rainfall", "rain", "precipitation", "precip", "降雨量", "降水量", "雨量", "降雨", "降水"),
    ("wind speed", "wind", "风速"),
    ("cloud cover", "cloud", "云量"),
)
UNIT = r"(?: ?(?:%|percent|° ?[cf]?|degrees?(?: c\b)?|c\b|mm|cm|m/s|km/h|(?:k?m|ha)\b|摄氏度|度|[毫厘]?米|亩|公顷))?"
LOW, HIGH = (rf"(?P<{end}>-?\d{{1,12}}(?:\.\d+)?){UNIT}" for end in ("low", "high"))
LINK = (
    r"(?:[ :]|\b(?:levels?|of|was|were|is|are|ha[sd]|been|(?:stay|remain)(?:s|ed|ing)?|rose|fell|dropped|at|well|"
    r"consistently|ranged|ranging)\b|持续|一直|连续|普遍|均|都|已|在|为|达到?)*?"
)
ABOVE = r"above|over|exceed(?:s|ed|ing)?|(?:more|higher|greater) than|at least|>=?|≥|超过了?|[高大]于|不[低少小]于|至少"
BELOW = r"below|under|(?:less|lower) than|at most|up to|<=?|≤|[低小少]于|不[足到]|不(?:超过|[高大]于)"
FORMS = [
    re.compile(LINK + form, re.IGNORECASE)
    for form in (
        rf"(?:between |from )?{LOW} ?(?:[-–—~至到]|to|and) ?{HIGH}(?:之间)?",
        rf"(?:{ABOVE}) ?{LOW}",
        rf"(?:{BELOW}) ?{HIGH}",
        rf"{LOW}(?:及?以上| or (?:more|above|higher)|\+)",
        rf"{HIGH}(?:及?以[下内]| or (?:less|below|lower))",
    )
]
# "more than 40 mm of rain"
AHEAD = re.compile(rf"(?:(?:{ABOVE}) ?{LOW}|(?:{BELOW}) ?{HIGH}) ?(?:of |的)?$", re.IGNORECASE)
UNIT_IN_A_NAME = re.compile(r" ?[(\[（].*|[_ ](?:pct|percent|mm|cm|c|m|ha|kg)$", re.IGNORECASE)


class Measures:
    def __init__(self, columns: Sequence[str], thesaurus: Thesaurus) -> None:
        names = [*_weather_names(columns), *((UNIT_IN_A_NAME.sub("", column), column) for column in columns)]
        names += [(column, column) for column in columns]
        synonyms = [(word, column) for name, column in names for word in thesaurus.synonyms(name)]
        self._names = Phrases([*synonyms, *names])

    def find(self, text: str) -> Iterator[Found[tuple[str, Bounds]]]:
        for start, end, column in self._names.find(text):
            match = next(filter(None, (form.match(text, end) for form in FORMS)), None) or AHEAD.search(text, 0, start)
            if match:
                low, high = (float(said) if (said := match.groupdict().get(side)) else None for side in ("low", "high"))
                if low is None or high is None or low <= high:
                    yield Found(min(start, match.start()), max(end, match.end()), (column, (low, high)))


def _weather_names(columns: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Where two columns hold temperatures, the bare word names neither."""
    for words in WEATHER:
        phrases = Phrases((word, word) for word in words)
        alike = [column for column in columns if any(phrases.find(column))]
        if len(alike) == 1:
            yield from ((word, alike[0]) for word in words)
