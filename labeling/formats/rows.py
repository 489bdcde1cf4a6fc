from dataclasses import dataclass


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
