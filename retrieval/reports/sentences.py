"""Reads one sentence: the things seen and absent, and the date, zones, attributes and bounds of each."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from retrieval.context.conditions import Conditions
from retrieval.context.records import Vocabulary
from retrieval.phrases import Found, Phrases, blanked, key_of, tidy
from retrieval.reports.clauses import DENIALS, VERBS, Clause, Mood, clauses_of, mood_of_the_unnamed
from retrieval.reports.dates import When, find_dates
from retrieval.reports.measures import WEATHER, Measures
from retrieval.reports.periods import Clock, Question
from retrieval.reports.tagging import KNOWN, Tagger
from retrieval.reports.words import STATES, Part
from retrieval.reports.zones import Zones
from retrieval.thesaurus import Entry, Thesaurus

EDITION = 4  # raised when the rules change, so that stored reports are read again
NAMEABLE = (None, Part.CROP, Part.THING, Part.ROUTINE)  # a column's "yes" or "high" would match half of all sentences


@dataclass(frozen=True)
class Setting:
    """Conditions, or as much of them as is known."""

    conditions: Conditions = Conditions()  # noqa: RUF009
    question: Question | None = None  # stands in for the date
    is_placed: bool = False  # it names a place, though that may be none of the zones

    @property
    def is_dated(self) -> bool:
        return bool(self.conditions.start or self.conditions.end or self.question)

    @property
    def date_only(self) -> "Setting":
        return Setting(Conditions(self.conditions.start, self.conditions.end), self.question)

    def within(self, outer: "Setting") -> "Setting":
        """What this leaves unsaid is as in `outer`."""
        own, other, dated = self.conditions, outer.conditions, self if self.is_dated else outer
        conditions = Conditions(
            start=dated.conditions.start,
            end=dated.conditions.end,
            zones=own.zones if self.is_placed else other.zones,
            attributes={**other.attributes, **own.attributes},
            ranges={**other.ranges, **own.ranges},
        )
        return Setting(conditions, dated.question, self.is_placed or outer.is_placed)


@dataclass(frozen=True)
class Mention:
    thing: str
    seen: bool
    setting: Setting


@dataclass(frozen=True)
class Reading:
    text: str
    setting: Setting  # all that the sentence states
    mentions: tuple[Mention, ...] = ()
    spans: tuple[Found[Any], ...] = ()  # of the dates, zones and bounds in the text
    mood: Mood | None = None  # of a sentence that names nothing: "None found", "Watch for:"
    has_verb: bool = False
    says_seen: bool = False  # in so many words, of a thing that it names

    def things(self, *, seen: bool) -> list[str]:
        return list(dict.fromkeys(mention.thing for mention in self.mentions if mention.seen == seen))


class Reader:
    def __init__(self, vocabulary: Vocabulary, thesaurus: Thesaurus) -> None:
        self.vocabulary, self.thesaurus = vocabulary, thesaurus
        self._tables_digest = _digest(EDITION, vocabulary)
        self.fingerprint = self._fingerprint(thesaurus.entries)  # readers that share it read alike
        self._zones = Zones(_with_synonyms(vocabulary.zones, thesaurus))
        self._measures = Measures(vocabulary.measures, thesaurus)

        values: dict[str, dict[str, list[str]]] = {}
        for column, usual in vocabulary.attributes.items():
            for word, value in _with_synonyms(filter(_is_nameable, usual), thesaurus):
                # Of two columns with one value, the first has it. Both at once would ask too much.
                values.setdefault(key_of(word), {column: []}).get(column, []).append(value)
        self.attributes = Phrases(values.items())
        self.tagger = Tagger(values, thesaurus)

    def fingerprint_on(self, texts: Iterable[str]) -> str:
        """Readers that share this read these texts alike. Most of a thesaurus has no bearing on one report."""
        return self._fingerprint([*self._basic_entries, *self.thesaurus.entries_touching(tidy(". ".join(texts)))])

    @cached_property
    def _basic_entries(self) -> list[Entry]:
        """Those that bear on any text."""
        words = self.vocabulary
        names = (*words.zones, *words.measures, *chain(*words.attributes.values(), *WEATHER), *STATES.values())
        return self.thesaurus.entries_touching(". ".join(names))

    def _fingerprint(self, entries: Iterable[Entry]) -> str:
        return _digest(self._tables_digest, [entry.words for entry in entries])

    def read(self, text: str, clock: Clock) -> Reading:
        text = tidy(text)
        # A place that has no polygon may still be a value of a table of files.
        values = list(self.attributes.find(text))
        zones = [
            zone
            for zone in self._zones.find(text)
            if zone.meaning or not any(value.start < zone.end and zone.start < value.end for value in values)
        ]
        spans: list[Found[Any]] = list(zones)
        spans += self._measures.find(blanked(text, spans))
        spans += find_dates(blanked(text, spans), clock)
        facts = sorted([*spans, *self.attributes.find(blanked(text, spans))], key=lambda fact: fact.start)

        clauses = clauses_of(self.tagger.tag(text, spans), text, {zone.start for zone in zones})
        mentions = tuple({repr(mention): mention for mention in _mentions(clauses, facts)}.values())
        dated = next((mention.setting for mention in mentions if mention.seen), Setting())
        setting = dated.date_only.within(_setting(facts))
        has_verb = any(clause.has(*VERBS) for clause in clauses)
        says_seen = any(clause.things and clause.has(Part.SEEING) for clause in clauses)
        return Reading(text, setting, mentions, tuple(spans), mood_of_the_unnamed(clauses), has_verb, says_seen)


def _digest(*known: object) -> str:
    return hashlib.sha256(repr(known).encode()).hexdigest()


def _with_synonyms(words: Iterable[str], thesaurus: Thesaurus) -> list[tuple[str, str]]:
    """Pairs of a spelling and its word. Each word's own spelling comes before all synonyms."""
    own = [(word, word) for word in words]
    return [*own, *((other, word) for word, _ in own for other in thesaurus.synonyms(word)[1:])]


def _is_nameable(value: str) -> bool:
    return len(value) > 1 and any(map(str.isalpha, value)) and KNOWN.get(value) in NAMEABLE


def _setting(facts: Iterable[Found[Any]]) -> Setting:
    """Of several dates, the first."""
    when, places, ranges = When(), [], {}
    attributes: dict[str, tuple[str, ...]] = {}
    for *_, fact in facts:
        match fact:
            case When():
                when = fact if when == When() else when
            case dict():
                for column, values in fact.items():
                    attributes[column] = tuple(dict.fromkeys([*attributes.get(column, ()), *values]))
            case (str(column), tuple(bounds)):
                ranges[column] = bounds
            case _:
                places.append(fact)
    zones = tuple(dict.fromkeys(zone for place in places for zone in place))
    conditions = Conditions(when.start, when.end, zones, attributes=attributes, ranges=ranges)
    return Setting(conditions, when.question, bool(places))


def _mentions(clauses: list[Clause], facts: Sequence[Found[Any]]) -> Iterator[Mention]:
    """What a statement leaves unsaid comes from the ones before it, and then from those after that deny nothing."""
    statements = list(_statements(clauses))
    settings = [
        _setting(fact for fact in facts if group[0].words[0].start <= fact.start < group[-1].words[-1].end)
        for group in statements
    ]
    for place, group in enumerate(statements):
        setting = settings[place]
        for other in (*reversed(range(place)), *range(place + 1, len(statements))):
            outer = settings[other]
            if other > place and any(clause.has(*DENIALS) for clause in statements[other]):
                outer = outer.date_only
            setting = setting.within(outer)
        for clause in group:
            for thing, mood in clause.things.items():
                if mood is not Mood.SUPPOSED:
                    yield Mention(thing.meaning, mood is Mood.SEEN, setting)


def _statements(clauses: list[Clause]) -> Iterator[list[Clause]]:
    """Runs of clauses that share their conditions. One that only sets the scene goes with the next."""
    group: list[Clause] = []
    for place, clause in enumerate(clauses):
        is_complete = any(map(_states_something, group)) and not group[-1].leads_into(clause)
        opens_next = clause.join is not Part.AND and any(map(_states_something, clauses[place:]))
        if (is_complete and (_states_something(clause) or opens_next)) or (group and clause.join is Part.BUT):
            yield group
            group = []
        group.append(clause)
    if group:
        yield group


def _states_something(clause: Clause) -> bool:
    return bool(clause.things) or clause.has(*DENIALS)
