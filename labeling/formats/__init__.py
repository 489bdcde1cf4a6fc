"""Writers that turn one stream of label rows into the files that other tools read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import BinaryIO

from labeling.formats import jsonl
from labeling.formats.rows import Row


@dataclass(frozen=True)
class Format:
    file_name: str
    write: Callable[[Iterable[Row], BinaryIO], None]


FORMATS = {"jsonl": Format("labels.jsonl", jsonl.write)}

__all__ = ["FORMATS", "Format", "Row"]
