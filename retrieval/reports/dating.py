"""Works out when a report was written, and whether it puts the day before the month."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from retrieval.phrases import blanked, tidy
from retrieval.reports.dates import find_dates, stated_order
from retrieval.reports.passages import DATE_LABEL, Passage
from retrieval.reports.periods import Clock
from retrieval.reports.tagging import names_a_thing

DATE_LINE = re.compile(rf"(?:^|[ ,;])(?:{DATE_LABEL}) ?[: ]", re.IGNORECASE)
YEAR = re.compile(r"(?<![\d.])((?:19|20)\d\d)(?:\d{4})?(?![\d号亩]| ?(?:ha|m|mu)\b)")
LONGEST_TITLE = 80


def clock_of(passages: Sequence[Passage], name: str, written: date | None, day_first: bool | None) -> Clock:
    """`written` and `day_first` are a person's answers. Without them, it goes by the report's own words alone."""
    texts = [tidy(passage.text) for passage in passages]
    day_first = stated_order(texts) if day_first is None else day_first

    lines = [text for text, passage in zip(texts, passages, strict=True) if _is_title(text, passage)]
    name = tidy(re.sub(r"(?<=\d)_(?=\d\d?(?!\d))", "-", name.rpartition(".")[0]).replace("_", " "))
    years = {int(year) for line in lines for year in YEAR.findall(line)} or set(map(int, YEAR.findall(name)))
    clock = Clock(year=max(years) if len(years) == 1 else None, day_first=day_first)

    # A diary has many dated lines, and was finished on the last.
    for sources in (list(filter(DATE_LINE.search, lines)), lines, [name]):
        written = written or max((day for line in sources for day in _days(line, clock)), default=None)
    return replace(clock, today=written, latest=written)


def _is_title(text: str, passage: Passage) -> bool:
    if passage.is_row or len(text) > LONGEST_TITLE:
        return False
    if passage.level or DATE_LINE.search(text):
        return True

    rest = blanked(text, find_dates(text, Clock())) if text[-1] in ".。" and len(text) < LONGEST_TITLE / 3 else text
    return not names_a_thing(text) and (text[-1] not in ".。" or not any(map(str.isalpha, rest)))


def _days(line: str, clock: Clock) -> list[date]:
    found = (when for *_, when in find_dates(line, clock))
    return [when.start for when in found if when.start and when.start == when.end]
