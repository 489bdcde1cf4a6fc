"""Labels as a table: a row for each item, and a column for each query or class set."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from labeling.consensus import weakest
from labeling.formats.samples import Imagery, Label, Origin, Query, Sample, Snapshot

YES, NO, NO_CLASS = "yes", "no", "(none)"
BESIDE = {"_source": str, "_confidence": float}  # the columns that follow each one of labels
WINDOW = ("x", "y", "width", "height")
ORIGIN = {"taken": str, "archive": str, "path": str, "sha256": str, **dict.fromkeys(WINDOW, int)}
LONGEST_NAME = 200
# What a writer or its library adds to the table.
RESERVED = ("fid", "geom", "geometry", "longitude", "latitude", "image", "before", "after", "file_name")
IMAGES = "images"


class Cell(NamedTuple):
    value: str | None
    source: str | None
    confidence: float | None


EMPTY = Cell(None, None, None)


@dataclass(frozen=True)
class Column:
    name: str
    queries: Sequence[Query]

    @property
    def values(self) -> list[str]:
        return [query.text for query in self.queries] if self.queries[0].class_set else [NO, YES]

    def cell(self, labels: Sequence[Label]) -> Cell:
        """Of a class set it is empty until one class is a match, or all are rejected."""
        if not self.queries[0].class_set:
            return Cell(YES if labels[0].match else NO, labels[0].source, labels[0].confidence)

        matches = [label for label in labels if label.match]
        if len(matches) == 1:
            return Cell(matches[0].query.text, matches[0].source, matches[0].confidence)
        if matches or len(labels) < len(self.queries):
            return EMPTY
        least = min((label.confidence for label in labels if label.confidence is not None), default=None)
        return Cell(NO_CLASS, weakest(label.source for label in labels), least)


def columns_of(queries: Sequence[Query], taken: Collection[str] = ()) -> list[Column]:
    """No two have one name in any letter case, and none has one that is `taken`."""
    groups: dict[str | int, list[Query]] = defaultdict(list)
    for query in queries:
        groups[query.class_set or query.id].append(query)

    columns, used = [], {name.casefold() for name in (*taken, *RESERVED)}
    for group in groups.values():
        name = wish = " ".join((group[0].class_set or group[0].text).split())[:LONGEST_NAME]
        number = 1
        while used & (names := {f"{name}{end}".casefold() for end in ("", *BESIDE)}) or name.endswith("_file_name"):
            name = f"{wish} ({(number := number + 1)})"
        used |= names
        columns.append(Column(name, group))
    return columns


def undecided(samples: Iterable[Sample], queries: Sequence[Query]) -> set[int]:
    """The items of which no column has anything to say."""
    return {sample.item for sample, cells in with_cells(samples, columns_of(queries)) if set(cells) <= {EMPTY}}


def with_cells(samples: Iterable[Sample], columns: Sequence[Column]) -> Iterator[tuple[Sample, list[Cell]]]:
    column_of = {query.id: at for at, column in enumerate(columns) for query in column.queries}
    blank = [EMPTY] * len(columns)
    for sample in samples:
        said, cells = defaultdict(list), blank.copy()
        for label in sample.labels:
            said[column_of[label.query.id]].append(label)
        for at, labels in said.items():
            cells[at] = columns[at].cell(labels)
        yield sample, cells


class Table:
    """`fields` has each column's name and type."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        images = [f"{side}_image" for side in ("before", "after")] if snapshot.of_pairs else ["image"]
        rest: dict[str, type] = {
            **({"split": str} if snapshot.has_splits else {}),
            **dict.fromkeys(() if snapshot.imagery == Imagery.REFERENCE else images, str),
            "field": str,
            **ORIGIN,
            **{f"before_{name}": kind for name, kind in ORIGIN.items() if snapshot.of_pairs},
        }
        self._columns = columns_of(snapshot.queries, taken=["name", *rest])
        labels = {one.name + end: kind for one in self._columns for end, kind in {"": str, **BESIDE}.items()}
        self.fields: dict[str, type] = {"name": str, **labels, **rest}

    def __iter__(self) -> Iterator[tuple[Sample, list[Any]]]:
        snapshot = self._snapshot
        for sample, cells in with_cells(snapshot.samples(), self._columns):
            row: list[Any] = [sample.name]
            for cell in cells:
                row += cell
            if snapshot.has_splits:
                row.append(sample.split)
            if snapshot.imagery != Imagery.REFERENCE:
                row += (f"{IMAGES}/{name}" for name in snapshot.sides(sample))
            row += (sample.field, *_origin(sample.origin), *(_origin(sample.before) if sample.before else ()))
            yield sample, row


def _origin(origin: Origin) -> tuple[Any, ...]:
    return origin.taken, origin.archive, origin.path, origin.sha256, *origin.window
