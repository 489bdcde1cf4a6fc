"""What a file says, before any of it is matched to the project."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from shapely.geometry.base import BaseGeometry

from retrieval.errors import InputError
from retrieval.training.splits import Split
from retrieval.wording import _

MOST_TOPICS = 1000
LONGEST_TOPIC = LONGEST_CAPTION = 2000
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Options:
    """What the user has said of the file."""

    query: str = ""
    yes: Sequence[str] = ()
    column: str = ""
    day: date | None = None  # of rows that have none
    days: int = 30
    # As for any table.
    sheet: str = ""
    dates: str = ""
    decimal: str = ""
    crs: str = ""


class Subject(NamedTuple):
    """How a file points at items: by content if it can, and else by name or by place."""

    names: tuple[str, ...]
    content: tuple[object, ...] = ()  # an image's hash, or that with its window, field and earlier image
    place: BaseGeometry | None = None
    day: date | None = None


class Topic(NamedTuple):
    """A query, as a file has it."""

    text: str
    class_set: str = ""
    number: int = 0  # its id where it was exported


class Said(NamedTuple):
    subject: int
    match: bool | None  # None is unsure
    source: str
    confidence: float | None = None
    voter: str = ""  # with one it is a vote, and else a label


class Text(NamedTuple):
    subject: int
    text: str
    is_reviewed: bool = True
    model: str = ""  # that wrote it
    is_changed: bool | None = None  # as that model said


@dataclass
class Reading:
    kind: str
    is_whole: bool = False  # it lists each no that a yes in a class set brings
    is_placed: bool = False  # its subjects are places
    subjects: dict[Subject, int] = field(default_factory=dict)
    said: dict[Topic, list[Said]] = field(default_factory=lambda: defaultdict(list))
    texts: list[Text] = field(default_factory=list)
    splits: dict[int, Split] = field(default_factory=dict)
    changes: dict[int, bool] = field(default_factory=dict)
    passed_over: Counter[str] = field(default_factory=Counter)  # by a message that says what
    notes: list[str] = field(default_factory=list)

    def number_of(self, subject: Subject) -> int:
        return self.subjects.setdefault(subject, len(self.subjects))

    def say(self, topic: Topic, said: Said) -> None:
        if topic not in self.said:
            _check_topic(topic, len(self.said))
        self.said[topic].append(said)

    def describe(self, subject: Subject, text: str, **marks: Any) -> None:
        name = subject.names[0][:200]
        if len(text) > LONGEST_CAPTION:
            raise InputError(_("A caption of %(name)s is over %(most)s characters.", name=name, most=LONGEST_CAPTION))
        if UNSTORABLE.search(text):
            raise InputError(_("A caption of %(name)s has a broken character, such as half an emoji.", name=name))
        if text.strip():
            self.texts.append(Text(self.number_of(subject), text.strip(), **marks))


def plain(text: str) -> str:
    """Two texts that are alike in this name one thing."""
    return " ".join(text.replace("_", " ").casefold().split())


def _check_topic(topic: Topic, count: int) -> None:
    start = UNSTORABLE.sub("?", topic.text[:40])
    if count >= MOST_TOPICS:
        raise InputError(
            _("The file has over %(most)s queries or classes, such as “%(text)s”.", most=MOST_TOPICS, text=start)
        )
    if not topic.text.strip() or len(topic.text) > LONGEST_TOPIC or UNSTORABLE.search(topic.text + topic.class_set):
        raise InputError(_("The query “%(text)s” is empty, too long, or has a broken character.", text=start))
