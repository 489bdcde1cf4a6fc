"""Finds known phrases in English or Chinese text, whatever their case, hyphens and plurals."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

HAN = "\u3400-\u9fff"
PLAIN_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
WORD = re.compile(rf"[{HAN}]|[^\W\d_{HAN}]+(?:['’][a-z]+)?|\d+(?:\.\d+)?", re.IGNORECASE)
INSIDE_A_PHRASE = re.compile(r"[\s\-‐‑_/]*")
SINGULARS = re.compile(r"(?<=\w\w)ies$|(?:(?<=[cs]h)|(?<=ss)|(?<=[ox]))es$|(?<=\w\w[^sui])s$")

BLANK = "▪"  # stands in for what has been read already


class Found[Meaning](NamedTuple):
    start: int
    end: int
    meaning: Meaning


def has_chinese(text: str) -> bool:
    return bool(re.search(f"[{HAN}]", text))


def tidy(text: str) -> str:
    """Full-width letters become plain ones, and all white space one space."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


@lru_cache(maxsize=2**15)
def stem(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).casefold().replace("’", "'")
    return SINGULARS.sub(lambda ending: "y" if ending[0] == "ies" else "", word) if word.endswith("s") else word


def key_of(phrase: str) -> str:
    """The same for all spellings of a phrase."""
    return " ".join(stem(word) for word in WORD.findall(phrase))


def blanked(text: str, spans: Iterable[Found[Any]]) -> str:
    letters = list(text)
    for start, end, _ in spans:
        letters[start:end] = BLANK * (end - start)
    return "".join(letters)


class Phrases[Meaning]:
    """The time that a search takes does not grow with the number of phrases."""

    def __init__(self, meanings: Iterable[tuple[str, Meaning]]) -> None:
        self._meanings = {key: meaning for phrase, meaning in meanings if (key := key_of(phrase))}
        self._openings = {key[: gap.start()] for key in self._meanings for gap in re.finditer(" ", key)}

    def get(self, phrase: str) -> Meaning | None:
        return self._meanings.get(key_of(phrase))

    def find(self, text: str) -> Iterator[Found[Meaning]]:
        """From the left, the longest first, and none inside another."""
        reached = 0
        for found in sorted(self.find_all(text), key=lambda found: (found.start, -found.end)):
            if found.start >= reached:
                reached = found.end
                yield found

    def find_all(self, text: str) -> Iterator[Found[Meaning]]:
        words = list(WORD.finditer(text)) if self._meanings else []
        stems = [stem(word[0]) for word in words]
        for first, key in enumerate(stems):
            for last in range(first, len(words)):
                if last > first:
                    if not INSIDE_A_PHRASE.fullmatch(text, words[last - 1].end(), words[last].start()):
                        break
                    key = f"{key} {stems[last]}"
                if key in self._meanings:
                    yield Found(words[first].start(), words[last].end(), self._meanings[key])
                if key not in self._openings:
                    break
