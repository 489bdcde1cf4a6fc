"""What every writer is given: one stream of items, each with its labels and captions."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

UNSAFE = re.compile(r"[^A-Za-z0-9]+")
LONGEST_STEM = 48


class Imagery(StrEnum):
    SHOWN = "shown"  # as people judged it
    CHIPS = "chips"  # every band at full depth, with its place
    REFERENCE = "reference"  # not copied

    @property
    def suffix(self) -> str:
        return "tif" if self == Imagery.CHIPS else "jpg"


class Origin(NamedTuple):
    """Where an image was read from."""

    archive: str  # a folder or zip
    path: str  # inside that
    sha256: str
    window: Sequence[int]  # x, y, width and height, in the scene's pixels
    taken: str | None  # ISO 8601


@dataclass(frozen=True)
class Query:
    id: int
    text: str
    look: str  # the text without its dates and zones
    class_set: str | None = None


class Label(NamedTuple):
    query: Query
    match: bool
    source: str
    confidence: float | None
    is_imported: bool = False
    is_disputed: bool = False


class Caption(NamedTuple):
    text: str
    language: str
    review_state: str
    model: str  # that wrote it first, if one did
    is_changed: bool | None  # as that model, or a reviewer after it, says of a pair
    author: str | None  # an imported one has none

    @property
    def is_unreviewed(self) -> bool:
        return bool(self.model) and self.review_state == "waiting" and not self.author


@dataclass(slots=True)
class Sample:
    item: int
    name: str
    origin: Origin  # of a pair, its later image's
    before: Origin | None
    footprint: dict[str, Any] | None  # GeoJSON
    field: str | None  # the id of the polygon that the chip was cut for
    labels: Sequence[Label] = ()
    captions: Sequence[Caption] = ()
    split: str | None = None
    is_changed: bool | None = None

    @property
    def key(self) -> str:
        """Names its files. It is safe on any system, and has no dot, which WebDataset would take for its end."""
        path, _, corner = self.name.partition("#")
        stem = f"{path.rpartition('.')[0] or path} {corner}"
        return f"{self.item:07}_{UNSAFE.sub('_', stem).strip('_')[-LONGEST_STEM:]}".rstrip("_")

    @property
    def texts(self) -> list[str]:
        """What can be seen in it."""
        looks = (label.query.look for label in self.labels if label.match)
        return list(dict.fromkeys(filter(None, (*(caption.text for caption in self.captions), *looks))))

    @property
    def negatives(self) -> list[str]:
        """What it was taken for, and rejected as. A query may also have rejected it for its date or place alone."""
        looks, texts = (label.query.look for label in self.labels if not label.match), self.texts
        return [look for look in dict.fromkeys(looks) if look and look not in texts]


class Picture(NamedTuple):
    data: bytes
    width: int
    height: int


class Pictures(Protocol):
    def of(self, samples: Iterable[Sample], *, joined: bool = False) -> Iterator[tuple[Sample, list[Picture]]]:
        """A pair has two, the earlier first, unless they are `joined` side by side."""

    def path_of(self, sample: Sample) -> str:
        """The full path of a file that holds just this item."""


@dataclass(frozen=True)
class Snapshot:
    name: str
    licence: str
    samples: Callable[[], Iterator[Sample]]  # each call goes through the same ones, in the same order
    queries: Sequence[Query]
    imagery: Imagery
    pictures: Pictures
    of_pairs: bool = False
    has_places: bool = False
    has_splits: bool = False

    def sides(self, sample: Sample) -> list[str]:
        """The file names of its one or two images."""
        stems = [f"{sample.key}.{side}" for side in ("before", "after")] if self.of_pairs else [sample.key]
        return [f"{stem}.{self.imagery.suffix}" for stem in stems]
