"""Reads a table of labels, votes or captions. Its rows name images, or have a point or a polygon."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from labeling.consensus import Source
from labeling.formats.columns import BESIDE
from labeling.formats.spreadsheets import unguarded
from retrieval.errors import InputError
from retrieval.tables import roles
from retrieval.tables.cells import Cells, as_text, tidy
from retrieval.tables.columns import Column
from retrieval.tables.grids import NUMERIC
from retrieval.tables.matching import IMAGE_NAME
from retrieval.tables.numbers import is_missing
from retrieval.tables.reading import Choices, read_table
from retrieval.training.splits import SPLIT_WORDS
from retrieval.wording import _
from workbench.imports.readers.answers import ANY_ANSWER, Answer, Answers, Question, shown
from workbench.imports.readers.label_studio import file_named
from workbench.imports.readers.own import MODELS, SOURCES
from workbench.imports.readers.readings import Options, Reading, Subject, plain
from workbench.tables.previews import open_question

HEADERS = {
    "voter": r"(annotator|worker|voter|rater|labell?er|person|user|completedby)(id|name)?|标注[员人者]|用户",
    "query": r"query(text)?|prompt|查询|问题",
    "caption": r"captions?|sentence|描述",
    "split": r"split|subset|划分",
    "source": r"source",
    "confidence": r"confidence|置信度",
    "counts": r"counts",  # in our votes.jsonl: false for a vote that was superseded or set aside
}
NAME_HEADER = r"name|item|task|question|名称"
BOOKKEEPING = r"(annotation|query|f|object)?id|(created|updated)at|leadtime|agreement"
CHECK_HEADER = r"(is)?(correct|valid|verified|confirmed|accepted)|是否正确"
NO_COLUMN, FEW_ROWS = "-", 3
BETWEEN_TAGS = re.compile(r"\s*[;|；]\s*")
LINE = "\n"  # no column has this name

Columns = dict[str, Column]


def read_labels(cells: Cells, options: Options) -> Reading:
    if not cells.rows:
        raise InputError(_("The table has no rows below its column names."))

    columns = [Column(unguarded(name), cells.column(name), cells.lines) for name in cells.columns]
    free = [column for column in columns if plain(column.name) != plain(options.column)]
    known = {role: found[0] for role, header in HEADERS.items() if (found := roles.headed(free, header))}
    reading = Reading(_("A table of votes") if "voter" in known else _("A table of labels"), notes=list(cells.notes))

    rest = [one for one in columns if one not in known.values() and (one.sample or roles.headed([one], ANY_ANSWER))]
    named = _named(cells, rest)
    subjects, rest = named or _placed(cells, rest, options)
    reading.is_placed = not named

    bookkeeping = roles.headed(free, BOOKKEEPING)
    rest = [column for column in rest if column not in bookkeeping]
    # All else in Label Studio's own table is a control's answers.
    is_optional = "caption" in known and not (rest and "annotation_id" in cells.columns)
    labels = _label_columns(rest, options, is_optional=is_optional or bool(options.query and not named))
    if (checks := roles.headed(rest, CHECK_HEADER)) and labels != checks[:1] and len(labels) == 1:
        # A class, and whether that is right.
        known, labels = {"query": labels[0], **known}, checks[:1]

    unread = [column.name for column in rest if column not in (*labels, *known.values())]
    if unread and not _exported(rest):
        reading.notes.append(_("These columns were not read: %(names)s.", names=shown(unread)))
    _read_rows(reading, subjects, known, labels, columns, options)
    return reading


def _named(cells: Cells, columns: Sequence[Column]) -> tuple[list[Subject], list[Column]] | None:
    """Each row's subject, and the columns that are left. None if the rows do not name images."""
    if any(cells.geometries or ()) and "sha256" not in cells.columns:
        return None  # A surveyed point may name the photo that was taken there. Our own layers have a hash too.

    titled = [*roles.headed(columns, "name"), *roles.headed(columns, roles.FILE_HEADER)]
    naming = [one for one in dict.fromkeys([*titled, *columns]) if one.mostly(_is_image_name)]
    if not (naming or _has_places(cells, columns)):
        naming = [*roles.headed(columns, roles.FILE_HEADER), *roles.headed(columns, f"{NAME_HEADER}|id")][:1]
        if not naming:
            raise InputError(
                _(
                    "No column names images, and the rows have no place. The columns are: %(names)s.",
                    names=shown(cells.columns),
                )
            )
    if not naming:
        return None

    if cells.overfull:
        raise InputError(
            _(
                "Line %(line)s has more cells than the header. A cell with a separator in it needs quotes.",
                line=cells.overfull,
            )
        )
    if IMAGE_NAME.search(naming[0].name):
        raise InputError(
            _("The first row has %(name)s where a column's name should be. Add a row of names.", name=naming[0].name)
        )
    subjects = [
        Subject((file_named(name) or f"#{line}",)) for name, line in zip(_texts(naming[0]), cells.lines, strict=True)
    ]
    return subjects, [column for column in columns if column not in naming]


def _is_image_name(cell: object) -> object:
    return isinstance(cell, str) and IMAGE_NAME.search(file_named(cell).partition("#")[0])


def _has_places(cells: Cells, columns: Sequence[Column]) -> bool:
    has_degrees = roles.headed(columns, roles.LONGITUDE_HEADER) and roles.headed(columns, roles.LATITUDE_HEADER)
    return bool(any(cells.geometries or ()) or has_degrees or roles.suggest_geometry(columns))


def _placed(cells: Cells, columns: Sequence[Column], options: Options) -> tuple[list[Subject], list[Column]]:
    """Read as a table of files, whose names are its lines, so that places and dates mean what they do there."""
    rows = [[str(line), *row] for line, row in zip(cells.lines, cells.rows, strict=True)]
    ways = {"dates": options.dates, "decimal": options.decimal, "crs": options.crs}
    choices = Choices(roles.FILES, **ways, columns={LINE: {"role": roles.FILE}})
    numbered = replace(cells, columns=(LINE, *cells.columns), rows=rows)

    # Nobody must be asked about the decimals of a column that is not used.
    values = [one.source.name for one in read_table(numbered, choices).columns if one.role == roles.VALUE]
    ignored = {name: {"role": roles.IGNORED} for name in values}
    table = read_table(numbered, replace(choices, columns={**choices.columns, **ignored}))
    if table.rows is None:
        raise InputError(table.problem or open_question(list(map(asdict, table.questions)), "“{field}” {way}"))

    is_dated = bool(table.of(roles.DAY))
    found = zip(table.rows.lines, table.rows.geometries, table.rows.days, strict=True)
    subjects = [
        Subject(("", str(line)), place=None if is_dated and not (day or options.day) else place, day=day or options.day)
        for line, place, day in found
    ]
    left = [column for column in columns if column.name in map(unguarded, values)]
    return subjects, [column for column in left if not column.mostly(_is_image_name)]


def _label_columns(columns: Sequence[Column], options: Options, *, is_optional: bool) -> list[Column]:
    """They are optional for captions, and for places that are all matches of a query."""
    if options.column == NO_COLUMN:
        return []
    if options.column:
        if chosen := [column for column in columns if plain(column.name) == plain(options.column)]:
            return chosen
        known = shown([column.name for column in columns])
        raise InputError(_("There is no column %(name)s. The file has: %(known)s.", name=options.column, known=known))

    if exported := _exported(columns):
        return exported
    with_query = [one for one in columns if options.query and plain(options.query) in map(plain, _texts(one))]
    likely = roles.headed(columns, ANY_ANSWER) or with_query
    if len(likely) == 1:
        return likely

    possible = likely or [column for column in columns if not is_optional or _could_be_classes(column)]
    if not possible or (len(possible) == 1 and not is_optional):
        return possible
    names = shown([column.name for column in possible])
    raise InputError(_("Say which column has the labels, with “column”: %(names)s. Give - for none.", names=names))


def _exported(columns: Sequence[Column]) -> list[Column]:
    names = {column.name for column in columns}
    return [column for column in columns if f"{column.name}_source" in names]


def _could_be_classes(column: Column) -> bool:
    """Words, or the ones and zeros of yes and no, that are not each a row's own name."""
    words = [word for word in _texts(column) if word]
    is_wordy = set(words) <= {"0", "1"} or not all(map(NUMERIC.fullmatch, words))
    return is_wordy and (len(set(words)) < len(words) or len(words) <= FEW_ROWS)


def _read_rows(
    reading: Reading,
    subjects: Sequence[Subject],
    known: Columns,
    labels: Sequence[Column],
    columns: Sequence[Column],
    options: Options,
) -> None:
    blank = [""] * len(subjects)
    cells = {role: _texts(known[role]) if role in known else blank for role in HEADERS}
    for subject, caption, split in zip(subjects, cells["caption"], cells["split"], strict=True):
        for text in _listed(caption):
            reading.describe(subject, text)
        if split.casefold() in SPLIT_WORDS:
            reading.splits[reading.number_of(subject)] = SPLIT_WORDS[split.casefold()]

    # A list with no labels is one of matches.
    said = {column.name: _texts(column) for column in labels} or (
        {} if "caption" in known else {"": ["yes"] * len(blank)}
    )
    by_name, answers = {column.name: column for column in columns}, Answers()
    for heading, words in said.items():
        beside = (_texts(by_name[heading + end]) if heading + end in by_name else cells[end[1:]] for end in BESIDE)
        rows = zip(subjects, words, *beside, cells["query"], cells["voter"], cells["counts"], strict=True)
        for subject, word, source, confidence, query, voter, counts in rows:
            if source.casefold() == Source.MODEL:
                reading.passed_over[MODELS] += 1
            elif counts.casefold() == "false":
                reading.passed_over[_("Votes that were taken back or set aside")] += 1
            elif word:
                how = SOURCES.get(source.casefold(), Source.ANNOTATOR), _share(confidence), voter
                answers.add(
                    Question(heading, query),
                    Answer(
                        reading.number_of(subject),
                        _listed(word, at=None if f"{heading}_source" in by_name else BETWEEN_TAGS),
                        *how,
                    ),
                )
            elif len(said) == 1:
                reading.passed_over[_("Rows with no answer")] += 1
    answers.settle(reading, options)


def _texts(column: Column) -> list[str]:
    return [unguarded(as_text(cell)) for cell in column.cells]


def _listed(cell: str, at: re.Pattern[str] | None = None) -> list[str]:
    """Label Studio's tables, and Parquet's lists, give several as JSON."""
    if not cell.startswith(('["', '{"choices"')):
        return list(filter(None, at.split(cell))) if at else [cell]
    try:
        value = json.loads(cell)
        return [tidy(word) for word in (value["choices"] if isinstance(value, dict) else value)]
    except ValueError, AttributeError, TypeError, RecursionError:
        return [cell]


def _share(cell: str) -> float | None:
    if not cell or is_missing(cell):
        return None

    with suppress(ValueError):
        share = float(cell.replace(",", ".").removesuffix("%")) / (100 if cell.endswith("%") else 1)
        if 0 <= share <= 1:
            return share
    raise InputError(_("The confidence %(cell)s is not from 0 to 1, nor a percentage with its sign.", cell=cell[:40]))
