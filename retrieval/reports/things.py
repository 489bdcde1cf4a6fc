"""Finds the things that a clause speaks of: those with a known name, and whatever is said to have been seen."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from retrieval.phrases import Found, has_chinese
from retrieval.reports.tagging import Word
from retrieval.reports.words import HARMED, LABELS, NAME_ENDINGS, STATES, VAGUE, WEAK_VERBS, Part

IN_A_NAME = {Part.THING, Part.SIGN, Part.ROUTINE, Part.UNKNOWN}
BETWEEN_VERB_AND_OBJECT = {Part.AMOUNT, Part.FILLER, Part.CROP, Part.CONDITION}
ENDS_AN_ITEM = {Part.PLACING, Part.CONDITION, Part.FILLER}
LABELLED = re.compile(rf"(?:^|; )(?:{LABELS})(?: name| type|名称|类型)?: ?$", re.IGNORECASE)
MAX_WORDS = 4
MAX_CHARACTERS = 8  # in Chinese
LONGEST_NAME = 200  # that of a term. PostgreSQL cannot index much more


def things_in(words: Sequence[Word], text: str, *, in_a_list: bool = False) -> Iterator[Found[str]]:
    """`in_a_list` says that the clause only adds to the things before it."""
    place = 0
    for is_name, group in groupby(words, lambda word: word.meaning in IN_A_NAME):
        run = list(group)
        before, after = words[:place], words[place + len(run) :]
        place += len(run)
        if not is_name:
            continue

        names = list(_known_names(run, text))
        if not names and _may_be_a_thing(run, text):
            is_listed = in_a_list and _parts(before) <= BETWEEN_VERB_AND_OBJECT and _parts(after[:1]) <= ENDS_AN_ITEM
            names = (
                [run] if is_listed or LABELLED.search(text, 0, run[0].start) or _is_seen(before, after, text) else []
            )
        for name in names or _states(run, text):
            said = text[name[0].start : name[-1].end].lower()
            if len(said) <= LONGEST_NAME:
                yield Found(name[0].start, name[-1].end, STATES.get(said, said))


def _states(run: list[Word], text: str) -> Iterator[list[Word]]:
    """As in "the field was flooded" and "collapsed greenhouses"."""
    for place, word in enumerate(run):
        if _said(word, text) in STATES:
            yield [word]
        elif _said(word, text) in HARMED and run[place + 1 :] and run[place + 1].meaning is Part.UNKNOWN:
            yield run[place : place + 2]


def _known_names(run: list[Word], text: str) -> Iterator[list[Word]]:
    heads = [place for place, word in enumerate(run) if word.meaning is Part.THING]
    signs = [place for place, word in enumerate(run) if word.meaning is Part.SIGN]
    if has_chinese(_said(run[-1], text)):
        yield from _chinese_names(run, heads, text)
        heads, signs = [], [] if heads else signs
    for head in heads[-1:] or signs[-1:]:
        name = run[max(head + 1 - MAX_WORDS, 0) : head + 1]
        while heads and name[0].meaning is Part.ROUTINE:
            name = name[1:]
        if heads or (name[1:] and not _said(name[0], text).startswith(VAGUE)):
            yield name


def _chinese_names(run: list[Word], heads: list[int], text: str) -> Iterator[list[Word]]:
    first = 0
    for head in heads:
        said = _said(run[head], text)
        if head + 1 in heads and _said(run[head + 1], text) in NAME_ENDINGS:
            continue  # 枯萎病 is one name

        name = run[first : head + 1] if said[-1] in NAME_ENDINGS else run[head : head + 1]
        while name[0].meaning in (Part.ROUTINE, Part.SIGN) or (name[1:] and _length(name) > MAX_CHARACTERS):
            name = name[1:]
        if _length(name) > 1:
            yield name
        first = head + 1


def _may_be_a_thing(run: list[Word], text: str) -> bool:
    if any(word.meaning is not Part.UNKNOWN for word in run):
        return False
    return 2 <= _length(run) <= MAX_CHARACTERS if has_chinese(_said(run[0], text)) else len(run) <= MAX_WORDS


def _is_seen(before: Sequence[Word], after: Sequence[Word], text: str) -> bool:
    """Whether it is the object of a verb of seeing, or its subject: "found X", "X was found in the north"."""
    leading = [word for word in before if word.meaning not in BETWEEN_VERB_AND_OBJECT]
    if leading and leading[-1].meaning is Part.SEEING:
        return _takes_an_object(leading, [*before, *after], text)
    if leading and leading[-1].meaning not in (Part.NOT, Part.WITHOUT):
        return False

    verb = next((place for place, word in enumerate(after) if word.meaning is Part.SEEING), None)
    if verb is None:
        return False
    following = [word.meaning for word in after[verb + 1 :] if word.meaning not in BETWEEN_VERB_AND_OBJECT]
    has_object = bool(following) and following[0] in {*IN_A_NAME, Part.NOT, Part.SEEING}
    is_passive = any(word.meaning is Part.BEING for word in after[:verb])
    is_next = all(
        word.meaning in {Part.BEING, Part.NOT, Part.PLACING, *BETWEEN_VERB_AND_OBJECT} for word in after[:verb]
    )
    ends_on_verb = not any(word.meaning in IN_A_NAME for word in after[verb:]) or following[:1] == [Part.PLACING]
    return is_next and not has_object and (is_passive or ends_on_verb)


def _takes_an_object(leading: Sequence[Word], clause: Sequence[Word], text: str) -> bool:
    """In "the gate was found open" nothing was seen."""
    if _said(leading[-1], text).startswith(WEAK_VERBS):
        return any(word.meaning in (Part.CONDITION, Part.CROP) for word in clause)
    return not any(_said(word, text) in ("is", "are", "was", "were", "been") for word in leading[-2:-1])


def _parts(words: Sequence[Word]) -> set[Part]:
    return {word.meaning for word in words}


def _said(word: Word, text: str) -> str:
    return text[word.start : word.end].lower()


def _length(words: Sequence[Word]) -> int:
    return words[-1].end - words[0].start
