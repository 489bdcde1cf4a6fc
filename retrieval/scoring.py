"""Scores candidates against what is sought, from 0 to 1, as parts that add up to the score."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from retrieval.vectors import normalise

LEAST_SPREAD = 0.01  # keeps an archive of a few images, or of near copies, from swelling tiny differences
LABEL_WEIGHT = 0.9  # short of 1, so that labelled items keep their order among themselves
UNLIKE, ALIKE = 0.72, 0.92  # the likeness of two searches at which labels start to carry over, and do so fully
SAME = 0.999
SOFTNESS = 4
PROBE_WEIGHTS = {"unlike": 0.35}  # the others count 1
USUAL_RESULTS, LEAST_USUAL_RESULTS = 0.01, 3  # a share of the sample, and a count
SHRINKAGE, REJECTED_SHARE = 0.3, 0.5
TINY = 1e-6


@dataclass(frozen=True)
class Scores:
    parts: Mapping[str, np.ndarray]

    @property
    def total(self) -> np.ndarray:
        return np.sum(list(self.parts.values()), axis=0)


@dataclass(frozen=True)
class Blend:
    """All that the fused score takes besides the cosines, for an index that can rank by it."""

    usual: float  # the archive's mean cosine to the probe
    spread: float
    shares: np.ndarray
    sources: np.ndarray  # a row for each share, and a column for each item
    rows: np.ndarray  # each item's, in the index


def standing(vectors: np.ndarray, probe: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Each vector's cosine to the probe, in standard deviations above the archive's mean.

    Raw cosines cannot be mixed: a text's are near 0.1, and an example image's near 0.8.
    """
    usual = (sample @ probe).mean() if len(sample) else 0
    return (vectors @ probe - usual) / spread_of(probe, sample)


def joint_probe(probes: Mapping[str, np.ndarray], sample: np.ndarray) -> np.ndarray:
    """One vector that ranks by the sum of the probes' standings."""
    scaled = [PROBE_WEIGHTS.get(name, 1) * probe / spread_of(probe, sample) for name, probe in probes.items()]
    return normalise(np.sum(scaled, axis=0))


def away_from(bad: np.ndarray, probe: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """A probe against what sets bad examples apart from the search's usual results.

    They were results too, so going against all that they are would also go against what is sought.
    """
    usual = np.argsort(-sample @ probe)[: max(LEAST_USUAL_RESULTS, int(USUAL_RESULTS * len(sample)))]
    return normalise(sample[usual].mean(axis=0) - bad.mean(axis=0))


def telling_apart(matches: np.ndarray, rejected: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """A probe for more matches: Fisher's discriminant between them and the archive, with its nearest misses.

    Their mean alone leans along the axes on which all images differ, and finds the far end of those.
    """
    others = sample.mean(axis=0)
    centred = sample - others
    if len(rejected):
        others = (1 - REJECTED_SHARE) * others + REJECTED_SHARE * rejected.mean(axis=0)

    scatter = centred.T @ centred
    scatter[np.diag_indices_from(scatter)] += SHRINKAGE * scatter.diagonal().mean() + TINY
    return normalise(np.linalg.solve(scatter, matches.mean(axis=0) - others))


def look_scores(
    standings: np.ndarray, vectors: np.ndarray, probes: Mapping[str, np.ndarray], sample: np.ndarray
) -> Scores:
    """The cross-modal score of these standings to the joint probe, shared among the probes as each fits."""
    fits = {name: PROBE_WEIGHTS.get(name, 1) * squash(standing(vectors, one, sample)) for name, one in probes.items()}
    total = np.maximum(np.sum(list(fits.values()), axis=0), TINY)
    return Scores({name: squash(standings) * fit / total for name, fit in fits.items()})


def fused(look: Scores, sources: Mapping[str, np.ndarray], shares: Mapping[str, float]) -> Scores:
    """Each source of metadata takes its share, and the look keeps the rest."""
    kept = {name: (1 - sum(shares.values())) * part for name, part in look.parts.items()}
    return Scores(kept | {name: share * sources[name] for name, share in shares.items()})


def as_standing(standings: np.ndarray, sources: Mapping[str, np.ndarray], shares: Mapping[str, float]) -> np.ndarray:
    """The fused score in the look's standard deviations, for the learner. It ranks exactly as that score does."""
    if not shares:
        return standings

    total = fused(Scores({"look": squash(standings)}), sources, shares).total
    return SOFTNESS * np.arctanh(np.clip(2 * total - 1, TINY - 1, 1 - TINY)) / max(1 - sum(shares.values()), 0.5)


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


def spread_of(probe: np.ndarray, sample: np.ndarray) -> float:
    return max(float((sample @ probe).std()), LEAST_SPREAD) if len(sample) else LEAST_SPREAD


def squash(deviations: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(deviations / SOFTNESS)
