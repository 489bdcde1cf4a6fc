"""How reliable each person is, from votes alone: the model of Dawid and Skene (1979), with priors.

A person says yes to a match with one chance, and no to anything else with another. Each vote is compared with the
odds that everything else gives its item: the other votes, a ruling, and the learner's belief. A person's record
counts their votes by those odds, and gives a posterior over a grid of both chances. So a vote that nothing bears
on says nothing about its author, and a short record gives cautious weights.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, logsumexp

ROUNDS = 12
ODDS = np.linspace(-7, 7, 29)  # the log-odds of a match by which records count votes
TELLING_ODDS, CLEAR_ODDS = 1.5, 2
BELIEF_EDGES = (0.03, 0.12, 0.3, 0.5, 0.7, 0.88, 0.97)
BANDS = len(BELIEF_EDGES) + 2  # the last is for items of which the learner has no belief
CROWD_PRIOR_AS_PEOPLE = 3

_chances = expit(np.linspace(-4.5, 4.5, 31))
ON_MATCHES, ON_OTHERS = (axis.ravel() for axis in np.meshgrid(_chances, _chances))
ACCURACY = (ON_MATCHES + ON_OTHERS) / 2
_says_yes = np.outer(expit(ODDS), ON_MATCHES) + np.outer(expit(-ODDS), 1 - ON_OTHERS)
_LOG_LIKELIHOOD = np.log(np.r_[1 - _says_yes, _says_yes])

_RATES = expit(np.linspace(-6, 6, 49))
_RATE_LOG_LIKELIHOOD = np.log(np.outer(expit(ODDS), _RATES) + np.outer(expit(-ODDS), 1 - _RATES))


def _kind(share: float, *, skill: float, spread: float, bias: float) -> np.ndarray:
    """A Gaussian over the mean of a person's two log-odds of being right, and over half their difference."""
    one, other = logit(ON_MATCHES), logit(ON_OTHERS)
    density = np.exp(-(((one + other) / 2 - skill) ** 2) / (2 * spread**2) - ((one - other) / 2) ** 2 / (2 * bias**2))
    return share * density / density.sum()


_CAREFUL = _kind(0.86, skill=2, spread=0.9, bias=0.6)
_CARELESS = _kind(0.1, skill=0, spread=0.3, bias=1.5)
_CONTRARY = _kind(0.04, skill=-2, spread=1, bias=0.6)
ANYONE = _CAREFUL + _CARELESS + _CONTRARY


@dataclass(frozen=True)
class Votes:
    """Yes and no votes. People and items are numbered from 0."""

    items: np.ndarray
    people: np.ndarray
    is_yes: np.ndarray
    # One for each item, NaN where there is none.
    rulings: np.ndarray
    beliefs: np.ndarray


@dataclass(frozen=True)
class Skills:
    """A posterior for each record. The shape of `records` is people, no or yes, ODDS."""

    records: np.ndarray
    prior: np.ndarray

    @cached_property
    def posteriors(self) -> np.ndarray:
        return _posteriors(_log_likelihoods(self.records), self.prior)

    @property
    def on_matches(self) -> np.ndarray:
        return self.posteriors @ ON_MATCHES

    @property
    def on_others(self) -> np.ndarray:
        return self.posteriors @ ON_OTHERS

    @cached_property
    def weights(self) -> np.ndarray:
        """What a person's no and their yes add to the log-odds of a match."""
        hit, rejection = self.on_matches, self.on_others
        return np.log(np.column_stack([(1 - hit) / rejection, hit / (1 - rejection)]))

    def chance_below(self, accuracy: float) -> np.ndarray:
        return self.posteriors @ (accuracy > ACCURACY)

    def accuracy_at(self, quantile: float) -> np.ndarray:
        order = np.argsort(ACCURACY)
        return ACCURACY[order][(self.posteriors[:, order].cumsum(axis=1) >= quantile).argmax(axis=1)]


@dataclass(frozen=True)
class Assessment:
    records: np.ndarray  # from these votes alone
    skills: Skills  # with the earlier records
    hints: np.ndarray  # for each band of belief, the log-odds of a match before any vote


def assess(votes: Votes, earlier: np.ndarray) -> Assessment:
    """`earlier` has a record for each person, from other work.

    Votes alone fit a world with every truth reversed just as well. The prior, the rulings and the earlier records
    choose between the two. Where they cannot, as for two people who always differ, only ruled items count.
    """
    found, ruled = _converge(votes, earlier, Skills(earlier, ANYONE).weights)
    if _odds_against_reversal(found.records, ruled, earlier) < 0:
        found, ruled = _converge(votes, earlier, -found.skills.weights)
    if _odds_against_reversal(found.records, ruled, earlier) < CLEAR_ODDS:
        return Assessment(ruled, Skills(ruled + earlier, ANYONE), np.zeros(BANDS))
    return found


def empty_records(people: int) -> np.ndarray:
    return np.zeros((people, 2, len(ODDS)))


def compared(records: np.ndarray) -> np.ndarray:
    """How many of each record's votes could be held against something."""
    return records[..., np.abs(ODDS) >= TELLING_ODDS].sum(axis=(-1, -2))


def _converge(votes: Votes, earlier: np.ndarray, voices: np.ndarray) -> tuple[Assessment, np.ndarray]:
    """Also returns the part of the records that rests on rulings."""
    bands, is_ruled = _band_of(votes.beliefs), ~np.isnan(votes.rulings)
    ruled_odds, on_ruled = np.where(votes.rulings > 0, ODDS[-1], ODDS[0]), is_ruled[votes.items]
    rows, row_count = 2 * votes.people + votes.is_yes, 2 * len(earlier)
    ruled = _count(rows[on_ruled], ruled_odds[votes.items[on_ruled]], row_count).reshape(earlier.shape)

    crowd = ANYONE
    for _ in range(ROUNDS):
        weights = voices.ravel()[rows]
        evidence = np.bincount(votes.items, weights, len(bands))
        hints = _hints(bands, np.where(is_ruled, ruled_odds, evidence))

        odds = (evidence + hints[bands])[votes.items] - weights
        records = ruled + _count(rows[~on_ruled], odds[~on_ruled], row_count).reshape(earlier.shape)
        skills = Skills(records + earlier, crowd / crowd.sum())

        crowd = CROWD_PRIOR_AS_PEOPLE * ANYONE + skills.posteriors.sum(axis=0)
        # Half a step at a time. Two people who always differ would otherwise swap places in every round.
        voices = (voices + skills.weights) / 2
    return Assessment(records, skills, hints), ruled


def _odds_against_reversal(records: np.ndarray, ruled: np.ndarray, earlier: np.ndarray) -> float:
    def log_evidence(unruled: np.ndarray) -> float:
        return float(logsumexp(_log_likelihoods(unruled + ruled + earlier), b=ANYONE, axis=1).sum())

    return log_evidence(records - ruled) - log_evidence((records - ruled)[..., ::-1])


def _log_likelihoods(records: np.ndarray) -> np.ndarray:
    return records.reshape(-1, 2 * len(ODDS)) @ _LOG_LIKELIHOOD


def _band_of(beliefs: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(beliefs), BANDS - 1, np.searchsorted(BELIEF_EDGES, beliefs))


def _hints(bands: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """The share of matches in each band, by the votes. The learner is believed only as far as it has been right."""
    middles = np.r_[np.convolve(np.r_[0, BELIEF_EDGES, 1], [0.5, 0.5], "valid"), 0.5][:, None]
    prior = _RATES ** (0.75 + middles) * (1 - _RATES) ** (1.75 - middles)
    return logit(_posteriors(_count(bands, evidence, BANDS) @ _RATE_LOG_LIKELIHOOD, prior) @ _RATES)


def _count(rows: np.ndarray, odds: np.ndarray, row_count: int) -> np.ndarray:
    step = ODDS[1] - ODDS[0]
    columns = np.rint((np.clip(odds, ODDS[0], ODDS[-1]) - ODDS[0]) / step).astype(int)
    return np.bincount(rows * len(ODDS) + columns, minlength=row_count * len(ODDS)).reshape(row_count, len(ODDS))


def _posteriors(log_likelihoods: np.ndarray, prior: np.ndarray) -> np.ndarray:
    logs = log_likelihoods + np.log(prior + 1e-12)
    unscaled = np.exp(logs - logs.max(axis=1, keepdims=True, initial=-np.inf))
    return unscaled / unscaled.sum(axis=1, keepdims=True)
