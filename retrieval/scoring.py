"""Scores candidates against what is sought, from 0 to 1, as parts that add up to the score."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from retrieval.vectors import normalise

LEAST_SPREAD = 0.01  # keeps an archive of a few images, or of near copies, from swelling tiny differences
LABEL_WEIGHT = 0.9  # short of 1, so that labelled items keep their order among themselves
UNLIKE, ALIKE = 0.72, 0.92  # the likeness of two searches at which labels start to carry over, and do so fully
SAME = 0.999


@dataclass(frozen=True)
class Scores:
    parts: Mapping[str, np.ndarray]

    @property
    def total(self) -> np.ndarray:
        return np.sum(list(self.parts.values()), axis=0)


def standing(vectors: np.ndarray, probe: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Each vector's cosine to the probe, in standard deviations above the archive's mean.

    Raw cosines cannot be mixed: a text's are near 0.1, and an example image's near 0.8.
    """
    return (vectors @ probe - (sample @ probe).mean()) / _spread(probe, sample)


def score(vectors: np.ndarray, probes: Mapping[str, np.ndarray], sample: np.ndarray) -> Scores:
    """One part for each probe, of equal weight."""
    return Scores({name: _squash(standing(vectors, probe, sample)) / len(probes) for name, probe in probes.items()})


def joint_probe(probes: Mapping[str, np.ndarray], sample: np.ndarray) -> np.ndarray:
    """One vector that ranks by the sum of the probes' standings."""
    return normalise(np.sum([probe / _spread(probe, sample) for probe in probes.values()], axis=0))


def pull_of_keys(probe: np.ndarray, keys: np.ndarray, sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far a match, and how far a rejection, under each key should move an item in this search: 0 to 1.

    A key must be near the probe, and must rank the archive much as it does. Matches carry over to
    similar words. Rejections hold only for the same words: a lake that is no pond is still a lake.
    """
    cosine = keys @ probe
    centred = sample - sample.mean(axis=0)
    agreement = normalise(keys @ centred.T) @ normalise(centred @ probe)

    same = (cosine >= SAME).astype(np.float32)
    alike = np.clip((np.minimum(cosine, agreement) - UNLIKE) / (ALIKE - UNLIKE), 0, SAME)
    return np.maximum(same, alike), same


def with_labels(scores: Scores, pull: np.ndarray, match: np.ndarray) -> Scores:
    """Adds the part that draws matches towards 1 and rejected items towards 0."""
    return Scores({**scores.parts, "labels": LABEL_WEIGHT * pull * (match - scores.total)})


def _spread(probe: np.ndarray, sample: np.ndarray) -> float:
    return max(float((sample @ probe).std()), LEAST_SPREAD) if len(sample) else LEAST_SPREAD


def _squash(deviations: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(deviations / 4)
