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

BURN_IN, SWEEPS, GROUPS = 8, 16, 6
ODDS = np.linspace(-7, 7, 29)  # the log-odds of a match by which records count votes
TELLING_ODDS, CLEAR_ODDS = 1.5, 1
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
# The log-odds of a match rise with belief along a line. Each row is one line: for each band, a place in `_RATES`.
# Bands with rates of their own would make "all are matches" a long chain of coincidences.
_middles = np.r_[np.convolve(np.r_[0, BELIEF_EDGES, 1], [0.5, 0.5], "valid"), 0.5]
_lines = [level + slope * (_middles - 0.5) for level in np.linspace(-8, 8, 33) for slope in np.linspace(0, 16, 9)]
_LINES = np.abs(np.array(_lines)[..., None] - logit(_RATES)).argmin(axis=-1)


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
        return _weights(self.on_matches, self.on_others)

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
    found, ruled = _sample(votes, earlier, Skills(earlier, ANYONE).weights)
    if _odds_against_reversal(found.records, ruled, earlier) < 0:
        found, ruled = _sample(votes, earlier, -found.skills.weights)
    if _odds_against_reversal(found.records, ruled, earlier) < CLEAR_ODDS:
        return Assessment(ruled, Skills(ruled + earlier, ANYONE), np.zeros(BANDS))
    return found


def empty_records(people: int) -> np.ndarray:
    return np.zeros((people, 2, len(ODDS)))


def compared(records: np.ndarray) -> np.ndarray:
    """How many of each record's votes could be held against something."""
    return records[..., np.abs(ODDS) >= TELLING_ODDS].sum(axis=(-1, -2))


def _sample(votes: Votes, earlier: np.ndarray, start: np.ndarray) -> tuple[Assessment, np.ndarray]:
    """Gibbs sampling, with the items' truths summed out. Also returns the part of the records that rests on rulings.

    Best guesses in place of draws drift: on a query's first pages, where all are matches, they take the noisiest
    person's answers for the truth, and the careful for people who always say yes.
    """
    chain = _Chain(votes, earlier, start)
    records, rates = np.zeros_like(earlier), np.zeros(BANDS)
    for sweep in range(BURN_IN + SWEEPS):
        chain.draw_hints()
        for group in chain.groups:
            chain.draw_skills(*group)
        if sweep >= BURN_IN:
            records, rates = records + chain.records / SWEEPS, rates + chain.rates / SWEEPS
    return Assessment(records, Skills(records + earlier, chain.priors(slice(None))), logit(rates)), chain.ruled


class _Chain:
    def __init__(self, votes: Votes, earlier: np.ndarray, start: np.ndarray) -> None:
        self.dice, self.earlier, self.bands = np.random.default_rng(0), earlier, _band_of(votes.beliefs)
        self.is_ruled, self.ruled_odds = ~np.isnan(votes.rulings), np.where(votes.rulings > 0, ODDS[-1], ODDS[0])

        rows, on_ruled = 2 * votes.people + votes.is_yes, self.is_ruled[votes.items]
        self.ruled = self._records(rows[on_ruled], self.ruled_odds[votes.items[on_ruled]])
        self.records, self.voices = self.ruled.astype(float), start.copy()
        self.posteriors = np.tile(ANYONE, (len(earlier), 1))
        self.evidence = np.bincount(votes.items, start.ravel()[rows], len(self.bands))
        self.hints, self.rates = np.zeros(BANDS), np.zeros(BANDS)

        # A team's people are drawn one by one. A crowd's seldom share an item, and are drawn in a few groups.
        self.groups = []
        for group in range(min(GROUPS, len(earlier))):
            theirs = (votes.people % GROUPS == group) & ~on_ruled
            self.groups.append((slice(group, None, GROUPS), votes.items[theirs], rows[theirs]))

    def draw_hints(self) -> None:
        """The share of matches in each band. The learner is believed only as far as it has been right."""
        counts = _count(self.bands, np.where(self.is_ruled, self.ruled_odds, self.evidence), BANDS)
        of_lines = (counts @ _RATE_LOG_LIKELIHOOD)[np.arange(BANDS), _LINES].sum(axis=1)
        posterior = _posteriors(of_lines[None], np.ones(len(_LINES)))
        self.hints, self.rates = logit(_RATES[_LINES[self._draw(posterior)[0]]]), posterior[0] @ _RATES[_LINES]

    def draw_skills(self, people: slice, items: np.ndarray, rows: np.ndarray) -> None:
        before = self.voices.ravel()[rows]
        odds = self.evidence[items] + self.hints[self.bands[items]] - before
        self.records[people] = self.ruled[people] + self._records(rows, odds)[people]
        self.posteriors[people] = Skills(self.records[people] + self.earlier[people], self.priors(people)).posteriors

        drawn = self._draw(self.posteriors[people])
        self.voices[people] = _weights(ON_MATCHES[drawn], ON_OTHERS[drawn])
        self.evidence += np.bincount(items, self.voices.ravel()[rows] - before, len(self.bands))

    def priors(self, people: slice) -> np.ndarray:
        """A person is likely to be like the others."""
        others = np.maximum(self.posteriors.sum(axis=0) - self.posteriors[people], 0)
        return CROWD_PRIOR_AS_PEOPLE * ANYONE + others

    def _records(self, rows: np.ndarray, odds: np.ndarray) -> np.ndarray:
        return _count(rows, odds, 2 * len(self.earlier)).reshape(self.earlier.shape)

    def _draw(self, chances: np.ndarray) -> np.ndarray:
        return (chances.cumsum(axis=1) > self.dice.random((len(chances), 1))).argmax(axis=1)


def _weights(on_matches: np.ndarray, on_others: np.ndarray) -> np.ndarray:
    return np.log(np.column_stack([(1 - on_matches) / on_others, on_matches / (1 - on_others)]))


def _odds_against_reversal(records: np.ndarray, ruled: np.ndarray, earlier: np.ndarray) -> float:
    def log_evidence(unruled: np.ndarray) -> float:
        return float(logsumexp(_log_likelihoods(unruled + ruled + earlier), b=ANYONE, axis=1).sum())

    return log_evidence(records - ruled) - log_evidence((records - ruled)[..., ::-1])


def _log_likelihoods(records: np.ndarray) -> np.ndarray:
    return records.reshape(-1, 2 * len(ODDS)) @ _LOG_LIKELIHOOD


def _band_of(beliefs: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(beliefs), BANDS - 1, np.searchsorted(BELIEF_EDGES, beliefs))


def _count(rows: np.ndarray, odds: np.ndarray, row_count: int) -> np.ndarray:
    step = ODDS[1] - ODDS[0]
    columns = np.rint((np.clip(odds, ODDS[0], ODDS[-1]) - ODDS[0]) / step).astype(int)
    return np.bincount(rows * len(ODDS) + columns, minlength=row_count * len(ODDS)).reshape(row_count, len(ODDS))


def _posteriors(log_likelihoods: np.ndarray, prior: np.ndarray) -> np.ndarray:
    logs = log_likelihoods + np.log(prior + 1e-12)
    unscaled = np.exp(logs - logs.max(axis=1, keepdims=True, initial=-np.inf))
    return unscaled / unscaled.sum(axis=1, keepdims=True)
