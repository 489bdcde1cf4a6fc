"""Finds the dates in a sentence: single periods, ranges, lists, and periods with an open end."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from retrieval.phrases import BLANK, Found, blanked
from retrieval.reports.date_forms import MONTH_NAME, periods_in
from retrieval.reports.periods import Clock, Period, Question, Unanswered, days_between, days_of


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


UP_TO = _words(r"[ -]*(?:[-–—~]+|to|through(?: to)?|thru|(?:up )?(?:until|till|to)|起?(?:一直|持续)?[至到])[ -]*")
AND = _words(r" ?(?:,? ?and(?: again)?(?: on)?|&|[、和与及/]) ?")
BESIDE = _words(r"(?:[ ,.(]|morning|afternoon|evening|night|the|on)*")
SINCE = _words(r"(?:\b(?:ever )?since|\bafter|\bstarting(?: from| on| in)?) (?:about |around )?$")
SINCE_BEHIND = _words(r" onwards?| to (?:date|now)| until now|份?(?:以来|[以之]后|起|至今|到现在|到目前)")
BEFORE = _words(r"\b(?:before|prior to) $")
BEFORE_BEHIND = _words(r"[以之]前")
AN_EVENT = _words(r" (?:\w*storm|rain|flood|hail|frost|wind|fire|visit|spray)")  # "after the 19 July storm"
WEEK_OF = _words(r"\b(?:week (?:of|beginning|commencing|starting)|w/c) $")
WEEK_TO = _words(r"\b(?:week (?:ending|ended)|w/e) $")
# What is compared with, or planned for, is not when something was seen.
ASIDE = _words(
    r"(?:\b(?:than|unlike|compared (?:to|with)|(?:up|down) from|next(?: visit)?|due|(?:planned|scheduled) for|"
    r"planted|sown|(?:planting|sowing) date):?(?: in| on| is)? |[比较]|(?:下次\w{0,4}|播种(?:日?期|时间)):? ?)$"
)
IN_FIGURES = re.compile(r"(\d\d?)[-/.](\d\d?)")
LOOK_BACK = 30  # characters, enough for the longest of these


@dataclass(frozen=True)
class When:
    start: date | None = None
    end: date | None = None
    question: Question | None = None
    guessed_year: bool = False


def find_dates(text: str, clock: Clock) -> Iterator[Found[When]]:
    """A date that is beside the point is found too, and is empty."""
    for start, end, periods in _chains(text):
        if clock.day_first is None and any(period.either_order for period in periods):
            clock = replace(clock, day_first=stated_order([text]))
        before = text[max(start - LOOK_BACK, 0) : start]
        behind = SINCE_BEHIND.match(text, end) or BEFORE_BEHIND.match(text, end)
        try:
            when = When() if ASIDE.search(before) else _when(periods, before, text[end:], clock)
        except Unanswered as error:
            when = When(question=error.question)
        if when:
            yield Found(start, behind.end() if behind else end, when)


def stated_order(texts: Iterable[str]) -> bool | None:
    """Whether the day comes first, if all the dates in figures that can be read only one way agree."""
    orders = set()
    for text in filter(IN_FIGURES.search, texts):
        in_dates = blanked(text, _chains(text))
        for start, end, _ in _longest(text):
            pair = in_dates[start] == BLANK and IN_FIGURES.match(text, start, end)
            if pair and not re.search(f"{MONTH_NAME}|月", text[start:end], re.IGNORECASE):
                orders |= {place == 1 for place in (1, 2) if int(pair[place]) > 12}
    return orders.pop() if len(orders) == 1 else None


def _when(periods: list[Period], before: str, after: str, clock: Clock) -> When | None:
    days = days_between(periods[0], periods[-1], clock) if len(periods) > 1 else days_of(periods[0], clock)
    if not days:
        return None

    start, end = days
    when = When(start, end, guessed_year=all(period.recurs for period in periods))
    if len(periods) > 1 or (AN_EVENT.match(after) and "since" not in before):
        return when
    if WEEK_OF.search(before):
        return replace(when, end=start + timedelta(6))
    if WEEK_TO.search(before):
        return replace(when, start=end - timedelta(6))
    if SINCE.search(before) or SINCE_BEHIND.match(after):
        return replace(when, end=clock.today and max(clock.today, start))
    if BEFORE.search(before) or BEFORE_BEHIND.match(after):
        return replace(when, start=None, end=start - timedelta(1))
    return when


def _chains(text: str) -> Iterator[Found[list[Period]]]:
    """Periods that belong together: "3 to 5 July", "7月3日、5日", "Tuesday 9 July"."""
    chains: list[Found[list[Period]]] = []
    for start, end, period in _longest(text):
        last = chains[-1] if chains else None
        gap = text[last.end : start] if last else ""
        if last and BESIDE.fullmatch(gap) and (one := _same_day(last.meaning[-1], period)):
            chains[-1] = Found(last.start, end, [*last.meaning[:-1], one])
        elif last and _continues(last.meaning[-1], gap, period, text[end:]):
            chains[-1] = Found(last.start, end, [*last.meaning, period])
        else:
            chains.append(Found(start, end, [period]))
    return (chain for chain in chains if not all(period.needs_partner for period in chain.meaning))


def _longest(text: str) -> Iterator[Found[Period]]:
    reached = 0
    for found in sorted(periods_in(text), key=lambda found: (found.start, -found.end, found.meaning.needs_partner)):
        if found.start >= reached:
            reached = found.end
            yield found


def _same_day(first: Period, second: Period) -> Period | None:
    """A weekday or "yesterday" beside a date only repeats it."""
    for loose, exact in ((first, second), (second, first)):
        is_loose = loose.weekdays or loose.days_ago or loose.weeks_ago is not None
        if is_loose and exact.days and not exact.needs_partner:
            return exact
    return None


def _continues(first: Period, gap: str, second: Period, after: str) -> bool:
    if first.needs_partner and bool(first.days) != bool(second.days) and not first.month:
        return False
    if second.needs_partner and not second.month and not first.days:
        return False
    if not gap:  # 7月底8月初, 七八月
        return bool(first.month and second.month)
    if UP_TO.fullmatch(gap):
        # In "3 July - 12 hives" the dash is a pause.
        return not (second.needs_partner and gap == " - " and re.match(" [a-z]", after))
    is_list = gap == ", " and first.needs_partner and not first.month and second.days
    return bool(AND.fullmatch(gap) or is_list)
