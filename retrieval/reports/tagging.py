"""Cuts a sentence into words, each with the part that it plays."""

import re
from collections.abc import Iterable, Iterator, Sequence

from retrieval.phrases import BLANK, WORD, Found, Phrases, blanked
from retrieval.reports.measures import WEATHER
from retrieval.reports.words import HARMED, PARTS, STATES, Part
from retrieval.thesaurus import Thesaurus

Word = Found[Part]

MARKS = {",": Part.COMMA, ";": Part.BUT, "、": Part.AND, "&": Part.AND, "/": Part.OR, ":": Part.FILLER}
PIECE = re.compile(rf"{WORD.pattern}|[^\w\s\-‐‑'’]|(?<= )-(?= )", re.IGNORECASE)
EXCEPT = re.compile("除[^,;。]{1,20}?(外)(?![来围侧])")  # in 除锈病外未见病害, the denial starts after 外
KNOWN = Phrases(PARTS.items())


class Tagger:
    def __init__(self, values: Iterable[str], thesaurus: Thesaurus) -> None:
        """The values of a table's columns are treated as crops are, unless they name a thing."""
        crops = dict.fromkeys((value for value in values if not names_a_thing(value)), Part.CROP)
        weather = {word: Part.ROUTINE for words in WEATHER for word in words}
        grammar = {word: part for word, part in PARTS.items() if part not in (Part.ROUTINE, Part.SIGN)}
        settled = Phrases({**crops, **weather, **grammar}.items())

        terms = {}
        for entry in thesaurus.entries:
            others = (part for word in entry.words if (part := settled.get(word)) in (Part.CROP, Part.ROUTINE))
            terms.update(dict.fromkeys(entry.words, next(others, Part.THING)))
        self._known = Phrases([*PARTS.items(), *terms.items(), *crops.items(), *grammar.items()])

    def tag(self, text: str, conditions: Sequence[Found[object]]) -> list[Word]:
        text = blanked(text, conditions)
        words = [*self._known.find(text), *(Found(start, end, Part.CONDITION) for start, end, _ in conditions)]
        words += [Found(*said.span(1), Part.BUT) for said in EXCEPT.finditer(text) if _is_free(said.start(1), words)]
        return sorted([*words, *_others(blanked(text, words))], key=lambda word: word.start)


def names_a_thing(phrase: str) -> bool:
    return any(found.meaning is Part.THING for found in KNOWN.find(phrase))


def _is_free(place: int, words: Iterable[Word]) -> bool:
    return not any(word.start <= place < word.end for word in words)


def _others(text: str) -> Iterator[Word]:
    for piece in PIECE.finditer(text):
        if piece[0] != BLANK:
            yield Found(piece.start(), piece.end(), _guess(piece[0].lower()))


def _guess(word: str) -> Part:
    if word[0].isdecimal():
        return Part.AMOUNT if float(word) else Part.NOT
    if not word[0].isalpha():
        return MARKS.get(word, Part.FILLER)
    if len(word) == 1 and word.isascii():
        return Part.FILLER
    if word.endswith("ly") and not word.endswith(("fly", "curly", "woolly")):
        return Part.FILLER
    if word.endswith("ed") and not word.endswith("eed") and len(word) > 4 and word not in (*STATES, *HARMED):
        return Part.BEING
    return Part.UNKNOWN
