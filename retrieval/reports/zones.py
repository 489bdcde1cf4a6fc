"""Finds a project's zones in a sentence, however loosely they are spelled or listed.

A name is a label and perhaps a kind: "Field 7" is 7 and field, and 东北片区 is north-east and 片区.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from retrieval.phrases import HAN, Found, has_chinese, stem, tidy
from retrieval.reports.date_forms import MONTH_NAME, UNIT
from retrieval.reports.numerals import CARDINAL, CHINESE, number
from retrieval.reports.tagging import KNOWN

# People swap these for each other. "Plot 3" may be Field 3, and "greenhouse 3" is not.
LOOSE_KINDS = (
    "zone|field|block|plot|parcel|paddock|sector|section|area|district|region|片区|地块|田块|区域|区块|片|区|田|地"
)
KINDS = (
    "unit|site|farm|orchard|vineyard|terrace|meadow|pasture|ranch|estate|quadrant|pivot|greenhouse|village|lot|fld|blk|"
    f"大棚|[农林牧]场|基地|[灌园产林]区|示范[区田]|试验[区田]|[果茶]园|[棚村乡镇]|{LOOSE_KINDS}"
)
SHORT_KINDS = {"fld": "field", "blk": "block"}
COMPASS = {
    **{"东北": "ne", "西北": "nw", "东南": "se", "西南": "sw", "东": "e", "西": "w", "南": "s", "北": "n"},
    **{
        "north": "n",
        "south": "s",
        "east": "e",
        "west": "w",
    },
    **dict.fromkeys(("central", "centre", "center", "中部", "中心"), "centre"),
}
TOKEN = re.compile(
    rf"(?P<number>(?:no\.? ?|number |# ?|第)?(?P<value>\d{{1,18}}|{CARDINAL}|{CHINESE})(?P<mark> ?号|#)?)"
    r"|(?P<compass>(?:(?:north|south)[- ]?(?:east|west)|north|south|east|west)(?:ern)?(?![a-z])"
    r"|cent(?:ral|re|er)(?![a-z])|(?:[东西][南北]|[东西南北])部?|中[部心]|[ns]\.[ew](?![a-z])\.?)"
    rf"|(?P<kind>(?:{KINDS})(?:(?<![a-z])|s?(?![a-z])))|[{HAN}]|[^\W\d_{HAN}]+(?:['’]s)?",
    re.IGNORECASE,
)
INSIDE_A_NAME = re.compile(r"[ \-‐‑–_.]*")
BEFORE_A_LABEL = re.compile(r"(?:[ _]?(?:id|name|no|number|编号|名称|号)\.?:)?[ \-_.:]*", re.IGNORECASE)
BEFORE_A_KIND = re.compile(r"[ \-]*|等?[两二三四五\d]个|等")
AND = re.compile(r" ?(?:,? ?(?:and|or|nor|&)(?: in)?(?: the)?|[、/+和与及或跟]|以及) ?", re.IGNORECASE)
COMMA = re.compile(", ?")
UP_TO = re.compile(r" ?(?:[-–—~至到]|to|through|thru) ?", re.IGNORECASE)
# What stands after, or before, a number that counts something or is part of a date.
NO_LABEL = re.compile(
    rf"{UNIT}|[./:]\d|-\d\d?-\d|(?:[-~至到]\d\d?)?[月日年]|(?:st|nd|rd|th)\b|"
    rf"(?: ?(?:[-–]|to) ?\d\d?)?[ -]{MONTH_NAME}(?! \d\d?\b)",
    re.IGNORECASE,
)
IN_A_DATE = re.compile(rf"(?:月(?:(?:\d\d?|{CHINESE})[日号]?[-–—~至到、])?|周|星期|礼拜|\d[/.:]|\d-\d\d?-)$")
LEFT_OUT = re.compile(
    r"(?:\b(?:except|apart from|other than|excluding)(?: for)?(?: the)? |(?<![清铲拔防根])除了?)$", re.I
)
# "The north-east corner" and 东北风 are not the north-east zone.
A_DIRECTION = re.compile(
    r"[ -](?:corner|edge|side|end|part|half|wind|of|boundary|fence|facing|slope|margin|headland|bank|road|gate)|"
    r"[角侧风方边面端头向]",
    re.IGNORECASE,
)
ARTICLE = re.compile(r"a |^A [a-z]")  # "a field of maize" is not Field A
PARTS_OF_A_ZONE = ("area", "section", "区域", "田", "地")  # "the north area" may lie inside the zone under discussion
NAMED_KINDS = re.compile("片区|.场|基地|[灌园]区")  # what stands before one of these is a name: 河西片区
LETTERS = re.compile("[A-HJ-Z]|[NS][EW]")
AT = re.compile(r"\b(?:in|at|across) (?:the )?$", re.IGNORECASE)
MAX_RUN = 200  # of numbered zones, as in "fields 3 to 9"
MISSPELT = 0.87  # one slip in eight letters


@dataclass(frozen=True)
class _Token:
    start: int
    end: int
    key: str
    role: str | None


@dataclass(frozen=True)
class _Label:
    start: int
    end: int
    key: str
    whole_name: str = ""  # its key, where the kind is part of it


class Zones:
    def __init__(self, spellings: Iterable[tuple[str, str]]) -> None:
        """Takes pairs of a spelling and its zone."""
        self._names: dict[str, tuple[str, str]] = {}  # each one's zone, and its label
        self._labels: dict[str, dict[str, str]] = defaultdict(dict)  # by label, then by kind
        self._openings: set[str] = set()
        words: set[str] = set()
        for spelling, zone in spellings:
            tokens = _tokens(tidy(spelling))
            label, kind = _label_and_kind(tokens)
            self._labels[_key(label)].setdefault(kind, zone)
            if kind:
                self._names.setdefault(_key(tokens), (zone, _key(label)))
            self._openings.update(_key(part[:end]) for part in (tokens, label) for end in range(1, len(part) + 1))
            words.update(token.key for token in label if not token.role and len(token.key) > 5)
        for key, by_kind in self._labels.items():
            for kind, zone in by_kind.items():
                if key.isdigit() and kind.isascii() and kind:  # F7 for Field 7
                    self._names.setdefault(kind[0] + key, (zone, key))
                    self._openings.update((kind[0], kind[0] + key))
        self._long_words = sorted(words)
        self._kinds = {kind for kinds in self._labels.values() for kind in kinds}

    def find(self, text: str) -> list[Found[tuple[str, ...]]]:
        """A place that is no zone, such as an unknown "plot 12" or 东南片区, is found with no names."""
        tokens = self._mended(_tokens(text), text)
        found = list(self._listed(tokens, text))
        for start, end in self._places(tokens, text):
            if not any(start < other.end and other.start < end for other in found):
                found.append(Found(start, end, ()))
        return sorted(found)

    def _places(self, tokens: list[_Token], text: str) -> Iterator[tuple[int, int]]:
        """Where a word of kind has a name beside it, whether or not a table knows that."""
        for first, second in pairwise(tokens):
            kind, name = (second, first) if second.role == "kind" else (first, second)
            is_joined = text[first.end : second.start] in ("", " ", "-") and not text.startswith(" of ", kind.end)
            if kind.role != "kind" or not is_joined or (kind.key in PARTS_OF_A_ZONE and kind.key not in self._kinds):
                continue

            said = text[name.start : name.end]
            if name is second:
                if LETTERS.fullmatch(said):
                    yield first.start, second.end
            elif name.role == "compass" or (LETTERS.fullmatch(said) and not ARTICLE.match(text, name.start)):
                yield first.start, second.end
            elif _is_a_proper_name(name, kind, text):
                yield kind.start if has_chinese(said) else name.start, kind.end

    def _listed(self, tokens: list[_Token], text: str) -> Iterator[Found[tuple[str, ...]]]:
        kinds = [token for token in tokens if token.role == "kind"]
        reached = 0
        for labels in _lists(self._labels_in(tokens, text), text):
            before, after = _kinds_beside(labels, [kind for kind in kinds if kind.start >= reached], text)
            kind = before or after
            zones = [zone for key, label in _spelt_out(labels, text) if (zone := self._zone(key, label, kind, text))]
            if zones or (kind and labels[0].key.isdigit()):
                start, reached = (before or labels[0]).start, (after or labels[-1]).end
                yield Found(start, reached, () if LEFT_OUT.search(text, 0, start) else tuple(dict.fromkeys(zones)))

    def _mended(self, tokens: list[_Token], text: str) -> list[_Token]:
        """Only capitalised words are taken for misspelt names."""
        for place, token in enumerate(tokens):
            if len(token.key) > 5 and not token.role and text[token.start].isupper():
                alike = [word for word in self._long_words if word[:2] == token.key[:2]]
                for word in get_close_matches(token.key, alike, 1, MISSPELT):
                    tokens[place] = _Token(token.start, token.end, word, None)
        return tokens

    def _labels_in(self, tokens: list[_Token], text: str) -> Iterator[_Label]:
        reached = 0
        for first, token in enumerate(tokens):
            if token.start < reached:
                continue
            found = _Label(token.start, token.end, token.key) if token.role == "number" else None
            for last in range(first, len(tokens)):
                key = _key(tokens[first : last + 1])
                is_joined = last == first or INSIDE_A_NAME.fullmatch(text, tokens[last - 1].end, tokens[last].start)
                if not is_joined or key not in self._openings:
                    break
                if key in self._names:
                    found = _Label(token.start, tokens[last].end, self._names[key][1], key)
                elif key in self._labels:
                    found = _Label(token.start, tokens[last].end, key)
            if found:
                reached = found.end
                yield found

    def _zone(self, key: str, label: _Label, kind: _Token | None, text: str) -> str | None:
        if label.whole_name and key == label.key:
            return self._names[label.whole_name][0]

        by_kind, said = self._labels.get(key, {}), text[label.start : label.end]
        if kind and kind.start > label.start and ARTICLE.match(text, label.start):
            return None
        if kind and kind.key in by_kind:
            return by_kind[kind.key]

        if not (self._may_be_swapped(kind, key, text) and said != "a" if kind else _stands_alone(label, by_kind, text)):
            return None
        zones = set(_likest(by_kind, kind.key if kind else said))
        return zones.pop() if len(zones) == 1 else None

    def _may_be_swapped(self, kind: _Token, key: str, text: str) -> bool:
        """Where there are both blocks and fields, Block 3 is not Field 3. Nor is "the north area of" a zone."""
        is_taken = kind.key in self._kinds and _is_short(key)
        is_loose = kind.key in LOOSE_KINDS.split("|") or "" in self._labels.get(key, ())
        return is_loose and not is_taken and not text.startswith(" of ", kind.end)


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for match in TOKEN.finditer(text):
        role = next((role for role in ("number", "compass", "kind") if match[role]), None)
        if role == "number":
            key = str(number(match["value"]))
        elif role == "compass":
            said = match[0].lower()
            key = "".join(COMPASS[word] for word in re.findall("|".join(COMPASS), said)) or said.replace(".", "")
            key += "_" * (len(key) == 1)  # north is not the N of Block N
        else:
            key = stem(match[0]).removesuffix("'")
            key = SHORT_KINDS.get(key, key)
        tokens.append(_Token(match.start(), match.end(), key, role))
    return tokens


def _key(tokens: Sequence[_Token]) -> str:
    """Spaces do not count, except between numbers."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(token.key for token in tokens))


def _label_and_kind(tokens: list[_Token]) -> tuple[list[_Token], str]:
    if len(tokens) > 1 and tokens[-1].role == "kind":
        return tokens[:-1], tokens[-1].key
    if len(tokens) > 1 and tokens[0].role == "kind":
        return tokens[1:], tokens[0].key
    return tokens, ""


def _is_short(key: str) -> bool:
    return key.isdigit() or (len(key) == 1 and key.isascii())


def _is_a_proper_name(name: _Token, kind: _Token, text: str) -> bool:
    """As in "at Hilltop Farm" and 河西片区, and not in "in the Maize field" or 该片区."""
    said, before = text[name.start : name.end], text[: name.start]
    if has_chinese(said):
        is_plain = said in "本全整个一两同每" or any(word.end == name.end for word in KNOWN.find(text[: name.end]))
        return bool(NAMED_KINDS.fullmatch(kind.key)) and not is_plain
    is_plain = bool(KNOWN.get(said) or re.fullmatch(MONTH_NAME, said, re.IGNORECASE))
    return said.istitle() and bool(AT.search(before)) and not is_plain


def _likest(by_kind: dict[str, str], word: str) -> list[str]:
    """片 is short for 片区. Failing that, the zones that are named in the word's language."""
    akin = [zone for kind, zone in by_kind.items() if kind and word in kind]
    return akin or [zone for zone in by_kind.values() if has_chinese(zone) == has_chinese(word)] or [*by_kind.values()]


def _stands_alone(label: _Label, by_kind: dict[str, str], text: str) -> bool:
    """Whether a label with no kind beside it still names a zone."""
    said, before = text[label.start : label.end], text[: label.start]
    if label.key.isdigit():
        return said.endswith("号") and not re.search(r"[月至到\-~]$", before) and "在" in before[-1:]
    if len(said) < 2 or A_DIRECTION.match(text, label.end):
        return False
    is_compass = label.key.rstrip("_") in COMPASS.values()
    if is_compass and re.search(r"(?:[块区田地村场的株]|\d )$", before):
        return False  # a part of the place just named
    if label.key == "centre" and has_chinese(said):  # 市中心, 中部叶片
        return before.endswith("在")
    if said.islower() and re.search(r"\ban? $", before, re.IGNORECASE):  # "a pond" is any pond
        return False
    if has_chinese(said) or any(letter.isdigit() for letter in said):
        return True
    if AT.search(before) and (is_compass or said[0].isupper()):
        return True
    if is_compass or "" not in by_kind:
        # "Northern leaf blight" and "River levels rose" name no zone.
        is_followed = re.match(r" (?!and|or|on|in|is|was|has|had|show)[a-z]", text[label.end :], re.IGNORECASE)
        return said[0].isupper() and not is_followed
    return True


def _lists(labels: Iterable[_Label], text: str) -> Iterator[list[_Label]]:
    current: list[_Label] = []
    for label in labels:
        if label.key.isdigit() and not label.whole_name and _is_another_number(label, text):
            continue
        if current and not _goes_on(current, label, text):
            yield current
            current = []
        current.append(label)
    if current:
        yield current


def _is_another_number(label: _Label, text: str) -> bool:
    return bool(NO_LABEL.match(text, label.end) or IN_A_DATE.search(text, max(label.start - 12, 0), label.start))


def _goes_on(labels: list[_Label], label: _Label, text: str) -> bool:
    """Whether a label adds to the list before it."""
    gap = text[labels[-1].end : label.start]
    is_bare_number = label.key.isdigit() and not label.whole_name
    if is_bare_number and not re.search(r"\d", labels[-1].key):
        return False
    if labels[-1].whole_name and not labels[-1].whole_name.endswith(labels[-1].key) and not UP_TO.fullmatch(gap):
        return False  # its kind came last, and closed the list
    if AND.fullmatch(gap) or not (gap or is_bare_number):
        return True
    if not (COMMA.fullmatch(gap) or UP_TO.fullmatch(gap)):
        return False

    # In "Field 3, 12 hives" and "Field 3 - 12 hives" the list has ended.
    is_plural = re.search(r"[a-z]s[ :#]*$", text[: labels[0].start], re.IGNORECASE)
    counts_something = re.match(r" (?!and|or|on|in|at)[a-z]", text[label.end :], re.IGNORECASE)
    is_pause = gap in (", ", " - ") and (not is_plural and counts_something)
    return not (is_bare_number and is_pause) and label.key.isdigit() == labels[-1].key.isdigit()


def _kinds_beside(labels: list[_Label], kinds: list[_Token], text: str) -> tuple[_Token | None, _Token | None]:
    """The word of kind that the list shares, before it or after it. It may be part of the first or last name."""
    first, last = labels[0], labels[-1]
    for kind in kinds:
        if kind.start == first.start and first.whole_name:
            return kind, None
        if kind.end == last.end and last.whole_name:
            return None, kind

    for kind in kinds:
        if kind.start >= last.end and BEFORE_A_KIND.fullmatch(text, last.end, kind.start):
            is_count = last.key.isdigit() and not text[last.start : last.end].endswith(("号", "#"))
            if not is_count or kind.key in ("区", "片区", "地块"):
                return None, kind
    for kind in kinds:
        is_word = not has_chinese(kind.key) or len(kind.key) > 1
        if is_word and kind.end <= first.start and BEFORE_A_LABEL.fullmatch(text, kind.end, first.start):
            return kind, None
    return None, None


def _spelt_out(labels: list[_Label], text: str) -> Iterator[tuple[str, _Label]]:
    """With the labels that "3 to 6" and "A-C" leave out."""
    for previous, label in zip([None, *labels], labels, strict=False):
        if previous and UP_TO.fullmatch(text, previous.end, label.start):
            low, high = previous.key, label.key
            if low.isdigit() and high.isdigit() and int(high) - int(low) <= MAX_RUN:
                yield from ((str(between), label) for between in range(int(low) + 1, int(high)))
            elif re.fullmatch("[a-z] [a-z]", f"{low} {high}"):
                yield from ((chr(between), label) for between in range(ord(low) + 1, ord(high)))
        yield label.key, label
