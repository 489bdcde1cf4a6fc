"""Whether a pair has changed, by what is said of it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from retrieval.change.reading import read_change


class Said(NamedTuple):
    text: str
    is_changed: bool | None = None  # A model's caption states it. A person's is read for it.
    is_trusted: bool = True  # A person wrote or reviewed it.


def shows_change(said: Sequence[Said]) -> bool | None:
    counted = [one for one in said if one.is_trusted] or said
    decisions = (_tells_of_change(one.text) if one.is_changed is None else one.is_changed for one in counted)
    return any(decisions) if said else None


@lru_cache(maxsize=1024)
def _tells_of_change(text: str) -> bool:
    return not read_change(text).is_still
