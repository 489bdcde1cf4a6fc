"""Reads what someone typed in the search box as a sentence of a report."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from retrieval.context.conditions import Conditions
from retrieval.phrases import BLANK, HAN, Found, blanked, has_chinese, key_of
from retrieval.reports.dates import When
from retrieval.reports.periods import Clock
from retrieval.reports.sentences import Reader, Reading
from retrieval.reports.words import Part

LEFT_OVER = re.compile(
    rf"(?:(?:\b(?:in|on|at|from|of|for|during|since|after|before|between|with|when|and|the|over|near|across)\b|"
    rf"[在于从自的和及,、(]) ?)*{BLANK}+(?:['’]s)?(?: ?(?:期间|[的内里时,、:)]))*",
    re.IGNORECASE,
)
STARTS_NAMES = re.compile("[一二三四五六七八九十]+月|[东西][南北]")
LEADS_TO_A_DAY = re.compile(r"(?:\b(?:on|from|since|until|before|after) |[自从于])$", re.IGNORECASE)
DENIAL = re.compile(r"(?:\b(?:no[nt]?|without|except|other than)[ -](?:any |an? |the )?|没有|不是|除了?|[无非])$", re.I)


def read_search(
    text: str, reader: Reader, today: date, imaged: Callable[[], Sequence[date]], *, keeps_verbs: bool = False
) -> tuple[str, Conditions]:
    """The words that say what to look for, and the conditions. `imaged` gives the days that have imagery.

    `keeps_verbs` leaves in such words as "built", which say which way a change went.
    """
    reading = reader.read(text, Clock(today))
    whole, plain = reading.text, blanked(reading.text, _in_names(reading, reader))
    if plain != whole:
        reading = reader.read(plain, Clock(today))
    if any(isinstance(span.meaning, When) and span.meaning.guessed_year for span in reading.spans):
        reading = reader.read(plain, Clock(today, likely=imaged()))

    # What could not be read stays in the text.
    reading = replace(reading, spans=tuple(span for span in reading.spans if _is_understood(span)))
    conditions = _without_denied(reading, reader)
    return (_sought(replace(reading, text=whole), reader, keeps_verbs) if reading.spans else "") or text, conditions


def _in_names(reading: Reading, reader: Reader) -> Iterator[Found[object]]:
    """What only looks like a date or a zone. A character left over after one makes a word with it: 十月稻, 东北虎."""
    text = reading.text
    words = reader.tagger.tag(text, reading.spans)
    unknown = {word.start for word in words if word.meaning is Part.UNKNOWN and has_chinese(text[word.start])}
    lone = {word.start for word in words if word.end == word.start + 1 and has_chinese(text[word.start])}
    for span in reading.spans:
        said = text[span.start : span.end]
        # 七月农田 has a word of its own after the month, and 十月拍的 a verb.
        ends_a_name = not isinstance(span.meaning, When) and text.startswith("的", span.end + 1)
        is_left_over = span.end in unknown and (span.end + 1 not in lone or ends_a_name)
        is_idiom = said == "24/7" and not LEADS_TO_A_DAY.search(text, 0, span.start)
        if is_idiom or (STARTS_NAMES.fullmatch(said) and is_left_over):
            yield span


def _without_denied(reading: Reading, reader: Reader) -> Conditions:
    """A search for "fields without wheat" must not prefer wheat."""
    text, conditions = reading.text, reading.setting.conditions
    if denied := [word for word in reader.attributes.find(text) if DENIAL.search(text, 0, word.start)]:
        return replace(conditions, attributes=reader.read(blanked(text, denied), Clock()).setting.conditions.attributes)
    return conditions


def _is_understood(span: Found[object]) -> bool:
    return bool(span.meaning.start or span.meaning.end if isinstance(span.meaning, When) else span.meaning)


def _sought(reading: Reading, reader: Reader, keeps_verbs: bool) -> str:
    words = [] if keeps_verbs else reader.tagger.tag(reading.text, reading.spans)
    said = [word for word in words if word.meaning is Part.SEEING and not reading.things(seen=False)]
    rest = LEFT_OVER.sub(" ", blanked(reading.text, [*reading.spans, *said]))
    rest = re.sub(rf"\b(?:was|were|is|are|we)\s+(?=\s|$)|^\s*we\b|(?<![{HAN}])了", " ", rest, flags=re.IGNORECASE)
    return " ".join(rest.split()).strip(" .,。;:")


def things_sought(text: str, keys: Iterable[str], reader: Reader) -> list[str]:
    """The keys of the things that a search is for. One for rust is for leaf rust too, and one for "no rust" is not."""
    reading, thesaurus = reader.read(text, Clock()), reader.thesaurus
    unwanted = [key_of(word) for thing in reading.things(seen=False) for word in thesaurus.synonyms(thing)]
    named = [*reading.things(seen=True), *(entry.term for entry in thesaurus.entries_in(text))]
    wanted = [key_of(word) for thing in named for word in thesaurus.synonyms(thing)]

    def is_sought(key: str) -> bool:
        is_named = f" {key} " in f" {key_of(text)} " or any(f" {key} ".endswith(f" {one} ") for one in wanted)
        return is_named and not any(f" {key} " in f" {one} " or f" {key}".endswith(f" {one}") for one in unwanted)

    return list(filter(is_sought, keys))
