from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Row:
    """One label."""

    name: str
    match: bool
    source: str
    query: str
    query_id: int
    archive: str  # the folder or zip that the image was read from
    path: str  # of the image inside it
    sha256: str
    window: tuple[int, int, int, int]  # x, y, width and height, in the scene's pixels
    footprint: dict[str, Any] | None  # GeoJSON
    taken: str | None  # ISO 8601
    field: str | None  # the id of the polygon that the chip was cut for
    # Of a pair, whose other fields are its later image's: the earlier one's archive, path, sha256, window and taken.
    before: dict[str, Any] | None = None
