"""Tokens, and what they cost."""

from typing import NamedTuple, Protocol

from retrieval.captioning.asking import Brief

MOST_TOKENS, USUAL_TOKENS = 400, 60  # in an answer
# Until an endpoint has counted a request. These are on the high side for most.
BYTES_A_TOKEN, PIXELS_A_TOKEN, LEAST_FOR_AN_IMAGE, FOR_THE_SCHEMA = 3, 750, 260, 100


class Usage(NamedTuple):
    read: int  # with those that were cached
    cached: int
    written: int


class Prices(NamedTuple):
    """For a million tokens."""

    read: float
    cached: float
    written: float

    def of(self, usage: Usage) -> float:
        fresh = usage.read - usage.cached
        return (self.read * fresh + self.cached * usage.cached + self.written * usage.written) / 1e6


class Purse(Protocol):
    def reserve(self, most: Usage) -> bool:
        """Books the most that a request can cost before it is sent, unless that would pass the cap."""

    def settle(self, most: Usage, used: Usage) -> None:
        """A request that is never settled stays booked, since it may have been billed."""


def tokens_read(brief: Brief) -> int:
    images = (1 + brief.of_pairs) * max(LEAST_FOR_AN_IMAGE, brief.side**2 // PIXELS_A_TOKEN)
    return len(brief.prompt.encode()) // BYTES_A_TOKEN + FOR_THE_SCHEMA + images


def most_for(brief: Brief, usual: Usage) -> Usage:
    """That one request can take."""
    return Usage(max(usual.read, tokens_read(brief)), 0, max(usual.written, MOST_TOKENS))
