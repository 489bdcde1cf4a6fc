import json

import numpy as np
import pytest

from labeling.panels import Panel, panel_of
from labeling.reliability import Votes, assess, compared, empty_records


def simulated(errors, *, seed, items=400, overlap=3, ruled=0, matches=0.4, beliefs=np.nan):
    """`errors` has each person's chance of being wrong on a match, and on anything else."""
    dice = np.random.default_rng(seed)
    truth = dice.random(items) < matches
    people = np.concatenate([dice.choice(len(errors), overlap, replace=False) for _ in range(items)])
    about = np.repeat(np.arange(items), overlap)

    is_wrong = dice.random(len(about)) < np.array(errors)[people, 1 - truth[about]]
    rulings = np.where(np.arange(items) < ruled, truth, np.nan)
    votes = Votes(about, people, truth[about] != is_wrong, rulings, np.full(items, beliefs))
    return assess(votes, empty_records(len(errors)))


@pytest.mark.parametrize("seed", range(5))
def test_each_persons_two_chances_are_found_from_votes_alone(seed):
    errors = np.array([(0.03, 0.03), (0.05, 0.05), (0.1, 0.1), (0.35, 0.03), (0.5, 0.5), (0.9, 0.9)])
    assessment = simulated(errors, seed=seed, items=1500)

    assert assessment.skills.on_matches == pytest.approx(1 - errors[:, 0], abs=0.09)
    assert assessment.skills.on_others == pytest.approx(1 - errors[:, 1], abs=0.09)
    panel = panel_of(range(6), assessment)
    assert [panel.is_trusted(person) for person in range(6)] == [True] * 4 + [False] * 2
    assert Panel.from_json(json.loads(json.dumps(panel.as_json()))) == panel


@pytest.mark.parametrize("seed", range(5))
def test_rulings_tell_which_of_two_opposed_people_is_right(seed):
    panel = panel_of([7, 8], simulated([(0.95, 0.95), (0.05, 0.05)], seed=seed, items=200, overlap=2, ruled=10))
    assert (panel.is_trusted(7), panel.is_trusted(8)) == (False, True)


@pytest.mark.parametrize("seed", range(8))
def test_pages_of_nothing_but_matches_do_not_make_the_careful_look_careless(seed):
    errors, beliefs = np.repeat([[0.02], [0.05], [0.25], [0.5]], 2, axis=1), np.linspace(0.3, 1, 160)
    assessment = simulated(errors, seed=seed, items=160, matches=1, beliefs=beliefs)

    assert assessment.skills.on_matches == pytest.approx(1 - errors[:, 0], abs=0.13)
    voices = panel_of(range(4), assessment).voices
    assert min(voices[0].no, voices[1].no) > voices[2].no > voices[3].no


def test_of_two_opposed_people_neither_is_dropped_on_a_guess():
    panel = panel_of([7, 8], simulated([(0.99, 0.99), (0.01, 0.01)], seed=0, overlap=2))
    assert panel.is_trusted(7) and panel.is_trusted(8)


def test_votes_that_nothing_bears_on_prove_nothing():
    assessment = simulated([(0.05, 0.05), (0.5, 0.5)], seed=0, overlap=1)

    assert not compared(assessment.records).any()
    panel = panel_of([0, 1], assessment)
    assert all(panel.is_trusted(person) and not panel.is_proven(person) for person in (0, 1))
