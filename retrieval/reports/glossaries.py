"""Reads a thesaurus from a table: a term in each row, with its other names beside it."""

import re
from collections.abc import Iterator

from retrieval.errors import InputError
from retrieval.tables import read_cells
from retrieval.tables.cells import as_text
from retrieval.thesaurus import Entry
from retrieval.wording import _

TERM = re.compile(r"\b(?:expert|preferred)|^terms?$|术语|学名|标准|专业", re.IGNORECASE)
NAMES = re.compile(
    r"term|synonym|name|word|alias|lay|common|local|also|english|chinese|^(?:en|zh)$|[词名称语]|[中英]文", re.IGNORECASE
)
CIRCUMSTANCES = re.compile(r"circumstance|condition|weather|goes.with|favou?r|条件|天气", re.IGNORECASE)
OTHER = re.compile(r"^(?:id|no\.?|#)$|note|comment|descr|definition|source|categor|备注|说明|[序编]号|类别|来源", re.I)
SEPARATOR = re.compile(r"[,;|\n，；、]")


def split_words(text: str) -> list[str]:
    return [word for piece in SEPARATOR.split(text) if (word := " ".join(piece.split()))]


def read_glossary(data: bytes, name: str) -> Iterator[tuple[int, Entry]]:
    """Each entry with its line."""
    cells = read_cells(data, name)
    if cells.overfull:
        raise InputError(
            _("Line %(line)s has more cells than the header. Put its list of synonyms in quotes.", line=cells.overfull)
        )

    weather = [column for column in cells.columns if CIRCUMSTANCES.search(column)]
    names = [column for column in cells.columns if column not in weather and not OTHER.search(column)]
    names = [column for column in names if TERM.search(column) or NAMES.search(column)]
    if not names:
        raise InputError(_("The table needs a header, such as: term, synonyms, circumstances."))

    names.sort(key=lambda column: not TERM.search(column))
    for line, row in zip(cells.lines, cells.rows, strict=True):
        said = dict(zip(cells.columns, map(as_text, row), strict=True))
        if not (terms := split_words(said[names[0]])):
            raise InputError(_("Line %(line)s has nothing under %(column)s.", line=line, column=names[0]))

        synonyms = (*terms[1:], *(word for column in names[1:] for word in split_words(said[column])))
        yield line, Entry(terms[0], synonyms, ", ".join(filter(None, (said[column] for column in weather))))
