"""How much the look and each source of metadata count, and learning that from labels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import scipy

from retrieval.context.clues import Source

USUAL_METADATA = 0.4
MOST_METADATA = 0.95  # the look must still break ties
MOST_SOURCE = 10
PAIRS_OF_A_QUERY = 2000
HOLD_TO_USUAL = 2  # as much as this many labels


@dataclass(frozen=True)
class Weights:
    metadata: float = USUAL_METADATA  # the look has the rest
    sources: Mapping[str, float] = field(default_factory=lambda: dict.fromkeys(map(str, Source), 1.0))

    def shares(self, present: Collection[str]) -> dict[str, float]:
        """Of the whole score. The sources that a search has divide the metadata's share, and with none it has none."""
        total = sum(self.sources[source] for source in present)
        return {source: self.metadata * self.sources[source] / total for source in present} if total else {}


@dataclass(frozen=True)
class Judged:
    """The labelled items of one query."""

    look: np.ndarray
    sources: Mapping[str, np.ndarray]
    match: np.ndarray

    @property
    def worth(self) -> int:
        """A hundred rejections and one match teach about as much as one pair."""
        return int(min(self.match.sum(), (~self.match).sum())) if self.sources else 0


def learn_weights(queries: Sequence[Judged]) -> Weights:
    """Logistic regression on pairs of a match and a rejection under one query, held towards the usual weights."""
    dice = np.random.default_rng(0)
    gaps = [(query.worth, *_gaps(query, dice)) for query in queries if query.worth]
    usual = np.array([USUAL_METADATA, *np.ones(len(Source))])

    def loss(values: np.ndarray) -> float:
        sharpness, weights = np.exp(values[0]), _as_weights(values[1:])
        total = HOLD_TO_USUAL * float(np.sum((values[1:] - usual) ** 2))
        for worth, look, sources in gaps:
            shares = weights.shares(sources)
            lead = (1 - sum(shares.values())) * look + sum(share * sources[name] for name, share in shares.items())
            total += worth * float(np.logaddexp(0, -sharpness * lead).mean())
        return total

    bounds = [(0, 6), (0, MOST_METADATA), *[(0.01, MOST_SOURCE)] * len(Source)]
    return _as_weights(scipy.optimize.minimize(loss, np.r_[3, usual], bounds=bounds).x[1:].round(2))


def _gaps(query: Judged, dice: np.random.Generator) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    yes, no = (dice.choice(np.flatnonzero(side), PAIRS_OF_A_QUERY) for side in (query.match, ~query.match))
    sources = {name: (score[yes] - score[no]).astype(float) for name, score in query.sources.items()}
    return (query.look[yes] - query.look[no]).astype(float), sources


def _as_weights(values: np.ndarray) -> Weights:
    return Weights(float(values[0]), dict(zip(map(str, Source), values[1:].tolist(), strict=True)))
