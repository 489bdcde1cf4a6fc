"""Cuts a sentence into clauses, and decides of each thing in them whether it was seen, absent or only spoken of."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from retrieval.phrases import Found
from retrieval.reports.tagging import Word
from retrieval.reports.things import IN_A_NAME, things_in
from retrieval.reports.words import Part

JOINS = {Part.AND, Part.OR, Part.BUT, Part.COMMA}
DENIALS = {Part.NOT, Part.WITHOUT, Part.GONE}
VERBS = {Part.SEEING, Part.BEING, Part.MAYBE, Part.FEARED, *DENIALS}
HAS_IT = re.compile(r"\b(?:ha(?:s|d|ve) (?:it|them|some|plenty)|did)\W*$", re.IGNORECASE)
VOUCHES = re.compile(r"confirm|report|record|noted|document|确认|^as |:", re.IGNORECASE)  # perhaps for the absence


class Mood(Enum):
    SEEN = auto()
    ABSENT = auto()
    SUPPOSED = auto()


@dataclass
class Clause:
    join: Part  # what ties it to the one before
    words: list[Word]
    things: dict[Found[str], Mood] = field(default_factory=dict)

    def has(self, *parts: Part) -> bool:
        return any(word.meaning in parts for word in self.words)

    @property
    def is_list_item(self) -> bool:
        return bool(self.things) and not self.has(*VERBS, Part.CONDITION, Part.PLACING)

    def leads_into(self, other: "Clause") -> bool:
        """As "rust" does in "rust and blight were found": the next clause's verb and place are its own too."""
        if not (self.things and other.things) or other.join not in (Part.AND, Part.OR) or self.has(*VERBS):
            return False
        before_thing = [word.meaning for word in other.words if word.end <= next(iter(other.things)).start]
        return list(self.things)[-1].end == self.words[-1].end and Part.CONDITION not in before_thing


def clauses_of(words: Sequence[Word], text: str, zones: Set[int]) -> list[Clause]:
    """`zones` says where those conditions start that are places."""
    clauses = list(_split(words))
    for place, clause in enumerate(clauses):
        previous = clauses[place - 1] if place else None
        in_a_list = bool(previous and _ends_on_a_thing(previous) and clause.join in (Part.AND, Part.OR))
        things = list(things_in(clause.words, text, in_a_list=in_a_list and not clause.has(*VERBS)))
        clause.things = {thing: _own_mood(thing, things, clause) for thing in things}
        if previous:
            _carry_forward(previous, clause, clauses[place + 1 :])

    for place in reversed(range(1, len(clauses))):
        _carry_back(clauses[:place], clauses[place])
    for place, clause in enumerate(clauses):
        if place and _is_seen_elsewhere(clauses[place - 1], clause, text, zones):
            clause.things = dict.fromkeys(_last_denied(clauses[:place]), Mood.SEEN)
        _doubt(clause, text)
    return clauses


def mood_of_the_unnamed(clauses: Sequence[Clause]) -> Mood | None:
    """What a sentence says of a thing that it leaves to the reader to supply."""
    parts = {word.meaning for clause in clauses for word in clause.words}
    if Part.ROUTINE in parts or any(clause.things for clause in clauses):
        return None
    if Part.MAYBE in parts:
        return Mood.SUPPOSED
    if Part.UNKNOWN in parts or Part.SIGN in parts:
        return None
    if parts & DENIALS:
        return Mood.ABSENT
    return Mood.SEEN if Part.SEEING in parts else None


def _split(words: Sequence[Word]) -> Iterator[Clause]:
    clause = Clause(Part.BUT, [])
    for word in words:
        if word.meaning not in JOINS:
            clause.words.append(word)
        elif clause.words:
            yield clause
            clause = Clause(word.meaning, [])
        elif clause.join is Part.COMMA:
            clause.join = word.meaning
    if clause.words:
        yield clause


def _doubt(clause: Clause, text: str) -> None:
    """A question, even a bare "rust?", is no sighting. In "lodging (wind?)" the doubt is about the cause."""
    for thing, mood in clause.things.items():
        for mark in (word for word in clause.words if text[word.start] == "?" and word.start >= thing.end):
            between = [word for word in clause.words if thing.end <= word.start < mark.start]
            is_near = not any(word.meaning in IN_A_NAME or text[word.start] in "(-–—" for word in between)
            if mood is Mood.SEEN and (is_near or clause.words[0].meaning is Part.BEING):
                clause.things[thing] = Mood.SUPPOSED


def _is_seen_elsewhere(previous: Clause, clause: Clause, text: str, zones: Set[int]) -> bool:
    """As in "absent from NE and present in NW", and "but the SW zone had it"."""
    if clause.things or not clause.has(Part.CONDITION) or clause.has(*IN_A_NAME, *DENIALS, Part.MAYBE, Part.FEARED):
        return False

    said, gap = text[clause.words[0].start : clause.words[-1].end], text[previous.words[-1].end : clause.words[0].start]
    is_contrast = clause.join is Part.BUT and any(map(str.isalpha, gap))
    are_placed = all(any(word.start in zones for word in one.words) for one in (previous, clause))
    if not is_contrast and (clause.join is Part.OR or VOUCHES.search(said) or not are_placed):
        return False

    parts = [word.meaning for word in clause.words if word.meaning is not Part.FILLER]
    sees_a_place = (Part.SEEING, Part.CONDITION) in pairwise(parts)  # "and we saw the NW zone"
    return bool(HAS_IT.search(said)) or (clause.has(Part.SEEING) and not sees_a_place and not clause.has(Part.CROP))


def _last_denied(earlier: list[Clause]) -> Iterator[Found[str]]:
    for clause in reversed(earlier):
        yield from (thing for thing, mood in clause.things.items() if mood is Mood.ABSENT)
        if clause.things and clause.join not in (Part.AND, Part.OR):
            break


def _own_mood(thing: Found[str], things: list[Found[str]], clause: Clause) -> Mood:
    before = [word.meaning for word in clause.words if word.end <= thing.start]
    following = next((other.start for other in things if other.start > thing.start), None)
    after = [word.meaning for word in clause.words if thing.end <= word.start < (following or word.end)]

    if Part.NOT in before or Part.WITHOUT in before or after[:1] == [Part.GONE]:
        return Mood.ABSENT
    if not following and (Part.GONE in after or _denies_its_subject(after)):
        return Mood.ABSENT
    is_sought = Part.MAYBE in before and not _was_found_after_all(before)
    if is_sought or Part.FEARED in after[:3] or _is_foretold(after):
        return Mood.SUPPOSED
    return Mood.SEEN


def _denies_its_subject(after: list[Part]) -> bool:
    """As "rust was not found" and "rust: none" do, and "rust was not heavy" does not."""
    if Part.NOT not in after or [part for part in after if part is not Part.FILLER][-2:] == [Part.NOT, Part.AMOUNT]:
        return False

    rest = [part for part in after[after.index(Part.NOT) + 1 :] if part not in (Part.FILLER, Part.AMOUNT)]
    return Part.SEEING in rest[:3] or not rest or rest[0] in (Part.PLACING, Part.CONDITION, Part.NOT, Part.ROUTINE)


def _was_found_after_all(before: list[Part]) -> bool:
    """In "a check for pests found aphids" the doubt has ended. In "may show rust" it has not."""
    since = before[len(before) - before[::-1].index(Part.MAYBE) :]
    return Part.SEEING in since and bool(
        set(since[: since.index(Part.SEEING)]) & {Part.SIGN, Part.THING, Part.CONDITION}
    )


def _is_foretold(after: list[Part]) -> bool:
    """As in "rust may appear". "Rust may spread" says that it is there."""
    verbs = [part for part in after if part in VERBS]
    return verbs[:1] == [Part.MAYBE] and (Part.SEEING in verbs[1:3] or after[:2] == [Part.MAYBE, Part.UNKNOWN])


def _ends_on_a_thing(clause: Clause) -> bool:
    return bool(clause.things) and not any(
        word.meaning in {*VERBS, Part.PLACING} and word.start >= list(clause.things)[-1].end for word in clause.words
    )


def _carry_forward(previous: Clause, clause: Clause, later: list[Clause]) -> None:
    """In "no rust, blight or mildew was found", the denial covers the list."""
    if not clause.things or clause.join is Part.BUT:
        return

    first = next(iter(clause.things))
    leading = {word.meaning for word in clause.words if word.end <= first.start}
    if leading & VERBS or (clause.join is not Part.OR and leading & {Part.AMOUNT, Part.CONDITION}):
        return
    if previous.things:
        mood = list(previous.things.values())[-1]
        is_open = _ends_on_a_thing(previous) or clause.join is Part.OR
    else:  # "no pests or rust"
        mood = Mood.ABSENT if previous.has(Part.NOT, Part.WITHOUT) else Mood.SEEN
        is_open = clause.join is Part.OR or previous.words[-1].meaning is Part.SIGN

    is_in_list = clause.is_list_item and (previous.is_list_item or (bool(later) and later[0].join is not Part.BUT))
    stands_alone = clause.join is Part.COMMA and not is_in_list
    has_own_verb = clause.join is Part.AND and previous.has(Part.SEEING) and clause.has(Part.BEING, Part.SEEING)
    if is_open and not stands_alone and not has_own_verb and clause.things[first] is Mood.SEEN:
        clause.things[first] = mood


def _carry_back(earlier: list[Clause], clause: Clause) -> None:
    """In "rust and blight were not found" and "we looked for rust, but found none", the end speaks for the start."""
    previous = earlier[-1]
    if clause.things:
        first, mood = next(iter(clause.things.items()))
        is_said_behind = not any(word.meaning in VERBS and word.end <= first.start for word in clause.words)
        if is_said_behind and previous.leads_into(clause) and set(previous.things.values()) == {Mood.SEEN}:
            previous.things = dict.fromkeys(previous.things, mood)
        return

    if clause.has(Part.UNKNOWN, Part.ROUTINE, Part.SIGN, Part.CROP, Part.MAYBE):
        return
    is_about_seeing = clause.has(Part.SEEING) or not clause.has(Part.BEING)
    denies = clause.has(Part.GONE) or (is_about_seeing and _denies_its_subject([word.meaning for word in clause.words]))
    for other in reversed(earlier):
        is_sought = Mood.SUPPOSED in other.things.values()
        if denies and (is_sought or not (clause.has(Part.CONDITION, Part.PLACING) or other.has(Part.SEEING))):
            other.things = dict.fromkeys(other.things, Mood.ABSENT)
        elif is_sought and clause.has(Part.SEEING):
            other.things = dict.fromkeys(other.things, Mood.SEEN)
        if other.things and other.join not in (Part.AND, Part.OR):
            break
