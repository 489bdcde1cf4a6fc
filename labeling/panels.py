"""Weighs an item's votes by who cast them, and says whether another is worth asking for."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from math import exp
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

from labeling.reliability import BANDS, BELIEF_EDGES, Assessment, Skills, compared

NEW_UNTIL = 16  # compared votes
GUESSING, SURE_OF_GUESSING = 0.6, 0.9
MOST_VOTES, MOST_AGREEING = 7, 5
# A ruling costs five votes. It is worth fewer here, since further votes may still end with the expert.
VOTES_WORTH_A_RULING, VOTES_WORTH_AN_ERROR = 3, 16
SLIGHTEST, WORTH_OUTVOTING = 0.05, 0.6  # weights of a vote
SLACK = 0.5  # in log-odds, before a settled item is opened again
# The error allowed on an item is this many times that of three agreeing votes, within these bounds.
ERROR_ALLOWED, LEAST_ERROR, MOST_ERROR = 3, 0.02, 0.045
# What is hard for the learner is often hard for people, so its hint counts for less than its odds.
HINT_SHARE, STRONGEST_HINT = 0.85, 3


class Advice(StrEnum):
    ENOUGH = "enough"
    ASK_AGAIN = "ask_again"  # the votes agree, or there are none
    BREAK_TIE = "break_tie"  # they contest each other
    ASK_EXPERT = "ask_expert"


class Voice(NamedTuple):
    """What a person's no and their yes weigh. Both are zero for one who does no better than guessing."""

    no: float = 1.5
    yes: float = 1.5
    is_new: bool = True


@dataclass(frozen=True)
class Judgement:
    lean: bool | None = None  # the side of the votes that count, unless they contest each other
    agreeing: int = 0  # how many are on that side
    advice: Advice = Advice.ASK_AGAIN
    answer: float | None = None  # for the learner, from 0 to 1
    risk: float = 0  # the chance that `lean` is wrong


@dataclass(frozen=True)
class Panel:
    """The people of one query, as last assessed."""

    voices: Mapping[int, Voice] = field(default_factory=dict)
    hints: Sequence[float] = (0.0,) * BANDS
    sure: float = float(-logit(LEAST_ERROR))  # the log-odds at which an item is settled
    gain: float = 1.5  # how far one more vote moves the log-odds, on average

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Panel":
        return cls(**{**stored, "voices": {int(person): Voice(*voice) for person, voice in stored["voices"].items()}})

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def is_proven(self, person: int) -> bool:
        return self.is_trusted(person) and not self.voices.get(person, Voice()).is_new

    def is_trusted(self, person: int) -> bool:
        return any(self.voices.get(person, Voice())[:2])

    def judge(
        self,
        votes: Iterable[tuple[int, bool]],
        belief: float | None,
        *,
        was_settled: bool = False,
        is_drawn: bool = False,
    ) -> Judgement:
        """The learner's belief decides only whether to ask again. The side is always the people's."""
        heard = [(self.voices.get(person, Voice()), is_yes) for person, is_yes in votes if self.is_trusted(person)]
        if not heard:
            return Judgement()

        for_it = [voice.yes for voice, is_yes in heard if is_yes]
        against = [voice.no for voice, is_yes in heard if not is_yes]
        is_match = sum(for_it) > sum(against)
        agreeing = len(for_it if is_match else against)

        odds = sum(for_it) - sum(against) + self._hint(belief)
        surety = odds if is_match else -odds
        is_sure = surety >= self.sure - SLACK * was_settled

        if agreeing == len(heard):
            must_be_checked = agreeing == 1 and (is_drawn or heard[0][0].is_new)
            is_enough = (is_sure and not must_be_checked) or agreeing >= MOST_AGREEING
            advice = Advice.ENOUGH if is_enough else Advice.ASK_AGAIN
            return Judgement(is_match, agreeing, advice, float(is_match), 1 / (1 + exp(surety)))
        if is_sure and agreeing > sum(weight >= WORTH_OUTVOTING for weight in (against if is_match else for_it)):
            return Judgement(is_match, agreeing, Advice.ENOUGH, float(is_match), 1 / (1 + exp(surety)))

        cost_of_votes = (self.sure - abs(odds)) / self.gain + VOTES_WORTH_AN_ERROR / (1 + exp(self.sure))
        is_hopeless = len(heard) >= MOST_VOTES or cost_of_votes > VOTES_WORTH_A_RULING
        share = sum(for_it) / (sum(for_it) + sum(against))
        return Judgement(advice=Advice.ASK_EXPERT if is_hopeless else Advice.BREAK_TIE, answer=share)

    def _hint(self, belief: float | None) -> float:
        hint = HINT_SHARE * self.hints[-1 if belief is None else bisect_left(BELIEF_EDGES, belief)]
        return max(-STRONGEST_HINT, min(hint, STRONGEST_HINT))


def is_guessing(skills: Skills) -> np.ndarray:
    return skills.chance_below(GUESSING) >= SURE_OF_GUESSING


def panel_of(people: Sequence[int], assessment: Assessment) -> Panel:
    """A contrary person's votes are ignored and never inverted: nobody should get a label by voting against it."""
    skills = assessment.skills
    # With nobody better to go by, all are heard, and what they contest reaches the expert.
    is_trusted = ~is_guessing(skills) | is_guessing(skills).all()
    weights = np.maximum(skills.weights * [-1, 1], SLIGHTEST) * is_trusted[:, None]
    is_new = compared(skills.records) < NEW_UNTIL
    voices = {
        person: Voice(no, yes, new)
        for person, (no, yes), new in zip(people, weights.tolist(), is_new.tolist(), strict=True)
    }

    counts = assessment.records.sum(axis=(1, 2)) + 1
    shares = counts / counts.sum()
    right = (skills.on_matches + skills.on_others) / 2
    error_of_three = float(shares @ (1 - right)) ** 3
    sure = -logit(np.clip(ERROR_ALLOWED * error_of_three, LEAST_ERROR, MOST_ERROR))
    gain = max(shares @ (weights.mean(axis=1) * (2 * right - 1)), SLIGHTEST)
    return Panel(voices, assessment.hints.tolist(), float(sure), float(gain))
