"""JSON Lines: one object for each label, in UTF-8."""

import json
from collections.abc import Iterable
from typing import BinaryIO

from labeling.formats.rows import Row

# Legal inside a JSON string, but `str.splitlines` and some editors would break the row there.
LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write(rows: Iterable[Row], out: BinaryIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for row in rows:
        line = encode(vars(row))
        out.write((line if line.isascii() else line.translate(LINE_SEPARATORS)).encode() + b"\n")
