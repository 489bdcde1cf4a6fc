"""A period as it was written, which may lack its year or count from the report's date, and the days that it means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum

from dateutil.relativedelta import relativedelta

Days = tuple[date, date]  # the first and the last
LAST = 31  # stands for the last day of any month


class Question(StrEnum):
    """What a person must say before a date can be read."""

    WRITTEN = "written"  # the report's date
    ORDER = "order"  # whether 03/04 is in April or in March


class Unanswered(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


@dataclass(frozen=True)
class Clock:
    """What is known of when a text was written, and how."""

    today: date | None = None
    year: int | None = None  # serves when the day is not known
    day_first: bool | None = None
    latest: date | None = None  # a diary's last day, where `today` is that of one entry
    likely: Sequence[date] = ()  # a missing year is the one that comes nearest to any of these

    def now(self) -> date:
        if not self.today:
            raise Unanswered(Question.WRITTEN)
        return self.today


@dataclass(frozen=True)
class Period:
    year: int | None = None
    month: int | None = None
    days: tuple[int, int] | None = None  # of the month. Below zero, they count from its end
    weekdays: tuple[int, int] | None = None  # Monday is 0
    years_ago: int | None = None
    months_ago: int | None = None
    weeks_ago: int | None = None
    days_ago: tuple[int, int] | None = None
    before_today: bool = False  # "last Tuesday", "last July"
    either_order: bool = False  # month and day may be each other's
    needs_partner: bool = False  # the 3 of "3 to 5 July" is no date alone

    @property
    def names_month(self) -> bool:
        return self.month is not None or self.months_ago is not None

    @property
    def recurs(self) -> bool:
        anchors = (self.year, self.years_ago, self.months_ago, self.weeks_ago, self.days_ago)
        return all(anchor is None for anchor in anchors)


def days_of(period: Period, clock: Clock) -> Days | None:
    """Of a period that recurs, the latest that has begun. None for a day that no calendar has."""
    period = _in_order(period, clock)
    if not period.recurs:
        return _fixed(period, clock)
    if period.month and clock.likely:
        years = sorted({day.year + step for day in clock.likely for step in (-1, 0, 1)}, reverse=True)
        found = [days for year in years if (days := _in_month(period, year, period.month))]
        return min(found, key=lambda days: _distance(days, clock.likely), default=None)
    if period.month and clock.year and not clock.today:
        return _in_month(period, clock.year, period.month)

    limit = (period.month and clock.latest) or clock.now()
    found = _around(period, limit)
    return max((days for days in found if (days[1] < limit if period.before_today else days[0] <= limit)), default=None)


def days_between(first: Period, second: Period, clock: Clock) -> Days | None:
    """Each end borrows from the other what it does not say."""
    first, second = _in_order(first, clock), _in_order(second, clock)
    if first.days and second.days and not first.names_month and first.days <= second.days:
        first = replace(first, month=second.month, months_ago=second.months_ago)

    if second.days and not second.names_month and not second.recurs:  # July 3-9, 2023
        second = replace(second, month=first.month)

    counts_back = first.weekdays or not first.names_month or not (second.recurs or second.days_ago)
    if first.recurs and counts_back:
        end = days_of(second, clock)
        start = end and max((days for days in _around(first, end[1]) if days[0] <= end[1]), default=None)
    else:
        start = days_of(first, clock)
        if start and second.recurs:
            end = min((days for days in _around(second, start[0]) if days[1] >= start[0]), default=None)
        else:
            end = days_of(second, clock)
    return (start[0], end[1]) if start and end and start[0] <= end[1] else None


def _in_order(period: Period, clock: Clock) -> Period:
    if not (period.either_order and period.month and period.days):
        return period
    if clock.day_first is None:
        raise Unanswered(Question.ORDER)
    if clock.day_first:
        period = replace(period, month=period.days[0], days=(period.month, period.month))
    return replace(period, either_order=False)


def _fixed(period: Period, clock: Clock) -> Days | None:
    if period.year:
        return _in_year(period, period.year)

    today = clock.now()
    if period.days_ago:
        return today - timedelta(period.days_ago[0]), today - timedelta(period.days_ago[1])
    if period.weeks_ago is not None:
        days: Days | None = _in_week(period, today - timedelta(weeks=period.weeks_ago))
    elif period.months_ago is not None:
        month = today - relativedelta(months=period.months_ago)
        days = _in_month(period, month.year, month.month)
    else:
        days = _in_year(period, today.year - (period.years_ago or 0))

    is_whole = not (period.days or period.weekdays or period.month)
    return (days[0], min(days[1], today)) if days and is_whole else days


def _around(period: Period, day: date) -> list[Days]:
    if period.weekdays:
        return [_in_week(period, day + timedelta(weeks=step)) for step in (-1, 0, 1)]
    if period.month:
        months = [(day.year + step, period.month) for step in range(-4, 2)]  # back to the last 29 February
    else:
        months = [(day + relativedelta(months=step)).timetuple()[:2] for step in (-2, -1, 0, 1)]
    return [days for year, month in months if (days := _in_month(period, year, month))]


def _in_year(period: Period, year: int) -> Days | None:
    return _in_month(period, year, period.month) if period.month else (date(year, 1, 1), date(year, 12, 31))


def _in_month(period: Period, year: int, month: int) -> Days | None:
    first, last = period.days or (1, LAST)
    if not 1 <= month <= 12:
        return None

    end = date(year, month, 1) + relativedelta(day=LAST)
    first = first if first >= 0 else end.day + first + 1
    return (end.replace(day=first), end.replace(day=min(last, end.day))) if 1 <= first <= end.day else None


def _in_week(period: Period, day: date) -> Days:
    first, last = period.weekdays or (0, 6)
    return day + timedelta(first - day.weekday()), day + timedelta(last - day.weekday())


def _distance(days: Days, others: Sequence[date]) -> int:
    """In whole months, so that of two years with imagery of that season the later wins."""
    return min(max((days[0] - other).days, (other - days[1]).days, 0) for other in others) // 30
