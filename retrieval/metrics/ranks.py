"""Where the matches stand in each text's ranking."""

import numpy as np
from sklearn.metrics import label_ranking_average_precision_score

RANKS = (1, 5, 10)


def recalls(scores: np.ndarray, matches: np.ndarray) -> dict[str, float]:
    """How often a match is among a text's best. Both have a row for each text. A tie counts against the match."""
    best = np.where(matches, scores, -np.inf).max(axis=1, keepdims=True)
    above = ((scores >= best) & ~matches).sum(axis=1)
    return {f"r{rank}": 100 * float(np.mean(above < rank)) for rank in RANKS}


def mean_average_precision(scores: np.ndarray, matches: np.ndarray) -> float:
    return 100 * float(label_ranking_average_precision_score(matches, scores))


def agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The percentile at which the second scores put the first's best fiftieth, on average. By chance it is 50."""
    count = max(1, first.shape[1] // 50)
    percentiles = second.argsort(axis=1).argsort(axis=1) / max(1, first.shape[1] - 1)
    return 100 * float(np.take_along_axis(percentiles, first.argsort(axis=1)[:, -count:], axis=1).mean())
