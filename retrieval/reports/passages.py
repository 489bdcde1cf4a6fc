"""Cuts a report's text into sentences, and keeps of its layout what a reader goes by."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from retrieval.phrases import has_chinese
from retrieval.reports.dates import find_dates
from retrieval.reports.periods import Clock
from retrieval.reports.tagging import KNOWN
from retrieval.reports.words import Part
from retrieval.tables.cells import tidy

MAX_SENTENCE = 1000  # characters. A longer one is cut
ABBREVIATIONS = "no nos mr mrs ms dr st mt approx ca vs e.g i.e sp spp var cv fld blk jan feb mar apr jun jul aug sep"
SENTENCE_END = re.compile(
    r"(?<=[。！？])(?![”」）。！？])|(?<=[.!?])(?<!\b[A-Z]\.[A-Z]\.) (?![a-z])|(?<=[.!?][\"”)]) (?=[A-Z])"
)
ABBREVIATED = re.compile(rf"\b(?:{'|'.join(map(re.escape, ABBREVIATIONS.split()))}|sept|oct|nov|dec)\.$", re.IGNORECASE)
BULLET = re.compile(
    r"(?:[-*•·●▪–] ?|\d\d?[.)] |[(（][\d一二三四五六七八九十]{1,2}[)）] ?|[①-⑳]|"
    r"(?:\d\d?[.、．](?!\d)|[一二三四五六七八九十]{1,2}、(?![一二三四五六七八九十]+[号、月区]))) ?"
)
LABELLED = re.compile(r"[^:：.,。，]{1,20}[:：]")
DATE_LABEL = (
    r"(?:(?:report|visit|survey|inspection|scouting) )?date[d]?|written|(?:报告|填报|调查|巡查|巡田)?(?:日期|时间)"
)
# Under a column "Rust", these must not read as a sighting.
MARKS = dict.fromkeys(("n", "×", "✗"), "no") | dict.fromkeys(("-", "–", "—", "/", "?", "na", "n/a", "nan", "null"), "")
LEADS_ON = (Part.PLACING, Part.AND, Part.OR, Part.BUT, Part.WITHOUT)
NARROWEST_PAGE = 40  # columns
FULL_LINE = 0.8  # of the widest


@dataclass(frozen=True)
class Block:
    text: str
    level: int = 0  # of a heading, from 1
    is_row: bool = False


@dataclass(frozen=True)
class Passage:
    """A sentence, a heading or a table's row."""

    text: str
    paragraph: int = 0
    level: int = 0
    is_row: bool = False


def passages_of(blocks: Iterable[Block]) -> Iterator[Passage]:
    for paragraph, block in enumerate(blocks):
        text = " ".join(tidy(block.text).split())
        if bullet := BULLET.match(text):
            text = text[bullet.end() :]
        for sentence in [text] if block.level or block.is_row else _sentences(text):
            for piece in textwrap.wrap(sentence, MAX_SENTENCE) if len(sentence) > MAX_SENTENCE else [sentence]:
                if any(map(str.isalnum, piece)):
                    yield Passage(piece, paragraph, block.level, block.is_row)


def unwrapped(text: str) -> Iterator[Block]:
    """Joins the lines that a page's edge broke. "No sign of" must not be parted from its "rust"."""
    lines = [line.strip() for line in text.splitlines()]
    full = max(NARROWEST_PAGE, FULL_LINE * max(map(_width, lines), default=0))
    pieces: list[str] = []
    for previous, line in zip(["", *lines], lines, strict=False):
        if _runs_on(previous, line, full):
            pieces += [line] if has_chinese(previous[-1] + line[0]) or previous[-1] == "-" else [" ", line]
        else:
            yield Block("".join(pieces))
            pieces = [line]
    yield Block("".join(pieces))


def rows_of(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[Block]:
    """Each row as a sentence. A form, whose labels stand beside their values, gives lines instead."""
    pairs = [list(zip(row[::2], row[1::2], strict=False)) for row in (header, *rows)]
    is_form = any(
        re.fullmatch(rf"(?:{DATE_LABEL})[:：]?", label, re.IGNORECASE) and _is_a_date(value)
        for row in pairs
        for label, value in row
    )
    if is_form:
        yield from (Block(f"{label.rstrip(':：')}: {value}") for row in pairs for label, value in row)
    elif not rows:
        yield from map(Block, header)
    else:
        for row in rows:
            cells = zip(header, (MARKS.get(cell.lower(), cell) for cell in row), strict=False)
            yield Block("; ".join(f"{column}: {cell}" for column, cell in cells if cell), is_row=True)


def _is_a_date(cell: str) -> bool:
    """A header such as "Rust (0-5)" is none."""
    text = unicodedata.normalize("NFKC", cell)
    return bool(re.search(r"\d", text)) and any(find_dates(f"date: {text[:MAX_SENTENCE]}", Clock()))


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for end in SENTENCE_END.finditer(text):
        if not ABBREVIATED.search(text, max(start, end.start() - 8), end.start()):
            yield text[start : end.start()].strip()
            start = end.end()
    yield text[start:].strip()


def _runs_on(previous: str, line: str, full: float) -> bool:
    if not (previous and line) or BULLET.match(line) or previous[-1] in ":：" or not any(map(str.isalnum, line)):
        return False
    if previous[-1] in ",，、" or KNOWN.get(previous.split()[-1]) in LEADS_ON:
        return True
    if previous[-1] in ".!?。！？":
        return _width(previous) >= full and not LABELLED.match(line) and line[-1] in ".!?。！？"
    if line[0].islower():
        return _width(previous) >= NARROWEST_PAGE or line[-1] == "."
    return _width(previous) >= full and not LABELLED.match(line) and not line[0].isupper()


def _width(line: str) -> int:
    return len(line) if line.isascii() else sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in line)
