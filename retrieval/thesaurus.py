"""Ties lay words to expert terms, across languages."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from retrieval.phrases import Phrases, has_chinese, key_of

MAX_REWORDINGS = 4  # each costs a pass of the text encoder


@dataclass(frozen=True)
class Entry:
    term: str
    synonyms: tuple[str, ...] = ()
    circumstances: str = ""  # what goes with it, in words: "humidity above 80"

    @property
    def words(self) -> tuple[str, ...]:
        return (self.term, *self.synonyms)


class Thesaurus:
    """A lay word may stand in several entries. That does not make their terms synonyms of each other."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = tuple(entries)
        by_word = defaultdict(list)
        for entry in self.entries:
            for key in dict.fromkeys(map(key_of, entry.words)):
                by_word[key].append(entry)
        self._phrases = Phrases((word, by_word[key_of(word)]) for entry in self.entries for word in entry.words)

    def synonyms(self, word: str) -> list[str]:
        """The word, then the others of its entries."""
        others = (other for entry in self._phrases.get(word) or () for other in entry.words)
        return [word, *dict.fromkeys(other for other in others if other != word)]

    def term_for(self, word: str) -> str:
        """The expert's term, unless the word could mean several."""
        entries = self._phrases.get(word) or []
        return entries[0].term if len(entries) == 1 else word

    def key_for(self, word: str) -> str:
        """The same for a thing under all its names."""
        return key_of(self.term_for(word))

    def entries_in(self, text: str) -> list[Entry]:
        return list(dict.fromkeys(entry for found in self._phrases.find(text) for entry in found.meaning))

    def entries_touching(self, text: str) -> list[Entry]:
        """With those whose words stand only inside longer ones."""
        return list(dict.fromkeys(entry for found in self._phrases.find_all(text) for entry in found.meaning))

    def wordings(self, text: str) -> list[str]:
        """The text, then the text with all its terms swapped for their first synonyms, their second, and so on."""
        swaps = []
        for start, end, _ in self._phrases.find(text):
            said = text[start:end]
            if others := [word for word in self.synonyms(said) if key_of(word) != key_of(said)]:
                swaps.append((start, end, others))

        turns = min(MAX_REWORDINGS, max((len(others) for *_, others in swaps), default=0))
        return list(dict.fromkeys([text, *(_swapped(text, swaps, turn) for turn in range(turns))]))


def _swapped(text: str, swaps: list[tuple[int, int, list[str]]], turn: int) -> str:
    for start, end, others in reversed(swaps):
        word = others[turn % len(others)]
        gap = "" if has_chinese(word) else " "
        text = f"{text[:start]}{gap}{word}{gap}{text[end:]}"
    return " ".join(text.split())
