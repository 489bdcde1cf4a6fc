"""Reads a whole report. What a sentence leaves unsaid comes from the one before, its headings and the report's date."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from retrieval.context.conditions import Conditions
from retrieval.reports.clauses import Mood
from retrieval.reports.passages import LABELLED, Passage
from retrieval.reports.periods import Clock, Question
from retrieval.reports.sentences import Mention, Reader, Reading, Setting

UNMARKED = 100  # the level of a line that only looks like a heading
LONGEST_HEADING = 60
ADVICE = re.compile(
    r"(?:(?:recommend(?:ed|ations?)|advice|actions?|next steps|to do|outlook|forecast|management|control|and|&) ?)+:?|"
    r"(?:发生趋势|趋势|预测|预报|[防管][治控理]|应对|下一?步|工作|技术|建议|措施|意见|对策|[与及和])+:?",
    re.IGNORECASE,
)


@dataclass
class _Section:
    level: int
    setting: Setting
    topics: tuple[str, ...] = ()  # under the heading "Rust", "none found" is about rust
    mood: Mood | None = None  # under the heading "Not found", a list of things is absent
    is_advice: bool = False  # under "Recommendations", a thing is seen only where a sentence says so


def read_report(passages: Sequence[Passage], reader: Reader, clock: Clock) -> Iterator[Reading]:
    """One reading for each passage."""
    dated = Setting(Conditions(clock.today, clock.today), None if clock.today else Question.WRITTEN)
    sections = [_Section(0, Setting())]
    sizes = Counter(passage.paragraph for passage in passages)
    previous, paragraph = None, -1
    for passage in passages:
        reading = reader.read(passage.text, _on_the_day(clock, sections))
        is_line = sizes[passage.paragraph] == 1 and not passage.is_row
        if passage.level or (is_line and _looks_like_heading(reading, sections)):
            _open(sections, reading, passage.level, clock)
            reading = reading if reading.has_verb or reading.spans else replace(reading, mentions=())
            previous = None
        elif passage.paragraph != paragraph or passage.is_row:
            previous = None

        reading = _in_context(reading, previous, sections, dated)
        previous, paragraph = reading, passage.paragraph
        yield reading


def _on_the_day(clock: Clock, sections: list[_Section]) -> Clock:
    """In a diary, "yesterday" counts from the day of its entry."""
    conditions = _setting_of(sections).conditions
    return replace(clock, today=conditions.start) if conditions.start and conditions.start == conditions.end else clock


def _setting_of(sections: list[_Section]) -> Setting:
    setting = Setting()
    for section in sections:
        setting = section.setting.within(setting)
    return setting


def _looks_like_heading(reading: Reading, sections: list[_Section]) -> bool:
    if reading.text.endswith(":"):
        return True
    if len(reading.text) > LONGEST_HEADING or reading.mentions or (sections[-1].topics and reading.mood):
        return False
    return bool(LABELLED.match(reading.text)) or not re.search(r"[.。!?;]$", reading.text)


def _open(sections: list[_Section], reading: Reading, level: int, clock: Clock) -> None:
    setting = reading.setting
    if not level and LABELLED.match(reading.text) and not reading.text.endswith(":"):
        # A line of a form, "Crop: maize", adds to its section. The date line leaves a title's period alone.
        current = sections[-1].setting
        if setting.conditions.start == clock.today and current.conditions.start != current.conditions.end:
            setting = replace(setting, conditions=replace(setting.conditions, start=None, end=None))
        sections[-1].setting = setting.within(current)
        return

    new = _Section(level or UNMARKED, setting, tuple(reading.things(seen=True)), reading.mood)
    new.is_advice = bool(ADVICE.fullmatch(reading.text))
    for place, section in enumerate(sections):
        if section.level >= level if level else section.level == UNMARKED and _takes_over(new, section, reading):
            del sections[place:]
            break
    sections.append(new)


def _takes_over(new: _Section, old: _Section, reading: Reading) -> bool:
    """With no levels to go by, a heading ends the last one that said the same kind of thing."""
    ours, theirs = (
        (one.setting.is_dated, one.setting.is_placed, bool(one.setting.conditions.attributes)) for one in (new, old)
    )
    if not any(theirs):
        return True
    if not any(ours):
        return not (reading.text.endswith(":") or new.topics or new.mood or old.setting.is_dated)
    return ours.index(True) == theirs.index(True)


def _in_context(reading: Reading, previous: Reading | None, sections: list[_Section], dated: Setting) -> Reading:
    section, outer = sections[-1], _setting_of(sections).within(dated)
    mentions = reading.mentions
    if any(one.is_advice for one in sections) and not reading.says_seen:
        mentions = ()
    elif not mentions and reading.mood in (Mood.SEEN, Mood.ABSENT):  # "It was also seen in the north."
        topics = (previous and previous.things(seen=True)) or section.topics
        is_seen = reading.mood is Mood.SEEN
        if is_seen or reading.spans or not previous:
            mentions = tuple(Mention(thing, is_seen, reading.setting) for thing in topics)
    elif section.mood in (Mood.ABSENT, Mood.SUPPOSED) and not reading.has_verb:
        mentions = tuple(replace(mention, seen=False) for mention in mentions if section.mood is Mood.ABSENT)

    def inherited(setting: Setting) -> Setting:
        before = previous.setting if previous else Setting()
        if setting.is_placed and before.is_placed and setting.conditions.zones != before.conditions.zones:
            before = before.date_only  # another place has its own crop and weather
        return setting.within(before).within(outer)

    mentions = tuple(replace(mention, setting=inherited(mention.setting)) for mention in mentions)
    return replace(reading, setting=inherited(reading.setting), mentions=mentions)
