"""What other apps ask of a project's thesaurus."""

from collections.abc import Hashable
from functools import lru_cache

from retrieval.context.conditions import Conditions
from retrieval.reports.periods import Clock
from retrieval.reports.sentences import Reader, Setting
from retrieval.thesaurus import Thesaurus
from workbench.tables import lookup as tables
from workbench.thesaurus.models import Edition, Entry


def revision(project_id: int) -> int:
    return Edition.objects.filter(project_id=project_id).values_list("revision", flat=True).first() or 0


def thesaurus_of(project_id: int) -> Thesaurus:
    return _thesaurus(project_id, revision(project_id))


def reader_of(project_id: int) -> Reader:
    """Reads text in the words of the project's tables and thesaurus."""
    return _reader(project_id, tables.revision(project_id), revision(project_id))


def wordings(project_id: int, text: str) -> list[str]:
    return thesaurus_of(project_id).wordings(text)


def same_terms(project_id: int, word: str) -> frozenset[str]:
    return frozenset(other.casefold() for other in thesaurus_of(project_id).synonyms(word))


def favoured_by(project_id: int, text: str) -> Conditions:
    """The circumstances that go with the terms in a text."""
    setting = Setting()
    for entry in thesaurus_of(project_id).entries_in(text):
        if entry.circumstances:
            setting = setting.within(Setting(read_circumstances(reader_of(project_id), entry.circumstances)))
    return setting.conditions


def read_circumstances(reader: Reader, words: str) -> Conditions:
    found = reader.read(words, Clock()).setting.conditions
    return Conditions(attributes=found.attributes, ranges=found.ranges)


@lru_cache(maxsize=16)
def _thesaurus(project_id: int, revision: int) -> Thesaurus:
    return Thesaurus(entry.plain for entry in Entry.objects.filter(project_id=project_id).order_by("id"))


@lru_cache(maxsize=16)
def _reader(project_id: int, tables_revision: Hashable, revision: int) -> Reader:
    return Reader(tables.vocabulary(project_id), _thesaurus(project_id, revision))
