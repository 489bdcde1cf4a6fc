import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeling.consensus import Outcome, is_drawn_for_check, settle_adaptive, settle_fixed
from labeling.formats.jsonl import write_lines
from labeling.panels import Advice, Panel, Voice
from labeling.stopping import dry_run

TEAM = Panel({0: Voice(3.5, 3.5, False), 1: Voice(1.5, 1.5, False), 2: Voice(1.5, 1.5, False), 3: Voice(0, 0, False)})
BELIEVED = Panel(TEAM.voices, hints=[-5, -5, -2, -1, 1, 2, 5, 5, 0])
ballots = st.dictionaries(st.integers(0, 8), st.booleans()).map(lambda votes: list(votes.items()))


def outcome_of(votes, panel=BELIEVED, belief=None, unsure=0, is_stranded=False, **more):
    found = panel.judge(votes, belief, **more)
    return settle_adaptive(
        lean=found.lean, advice=found.advice, agreeing=found.agreeing, unsure=unsure, is_stranded=is_stranded
    )


@pytest.mark.parametrize(
    ("yes", "no", "overlap", "outcome"),
    [
        (1, 0, 1, Outcome(True, "annotator")),
        (1, 0, 2, Outcome(missing=1)),
        (1, 1, 3, Outcome(missing=1)),
        (2, 1, 3, Outcome(cause="split")),
        (0, 3, 3, Outcome(False, "consensus")),
    ],
)
def test_a_fixed_overlap(yes, no, overlap, outcome):
    assert settle_fixed(yes=yes, no=no, overlap=overlap) == outcome


@pytest.mark.parametrize(
    ("votes", "more", "outcome"),
    [
        ({0: True}, {"belief": 0.99}, Outcome(True, "annotator")),
        ({0: True}, {"belief": 0.99, "is_drawn": True}, Outcome(True, "annotator", missing=1)),
        ({0: True}, {"belief": 0.01}, Outcome(True, "annotator", missing=1)),
        ({9: True}, {"belief": 0.99}, Outcome(True, "annotator", missing=1)),
        ({0: False, 1: False}, {}, Outcome(False, "consensus")),
        ({0: True, 1: False}, {"belief": 0.99}, Outcome(missing=1)),
        ({0: True, 1: False}, {"is_stranded": True}, Outcome(cause="split", missing=1)),
        ({0: True, 1: False, 2: True}, {"belief": 0.99}, Outcome(True, "consensus")),
        ({3: True}, {"belief": 0.99}, Outcome(missing=1)),
        ({0: True, 3: False}, {"belief": 0.99}, Outcome(True, "annotator")),
        ({}, {"unsure": 1}, Outcome(missing=1)),
        ({}, {"unsure": 2}, Outcome(cause="unsure")),
    ],
)
def test_adaptive_cases(votes, more, outcome):
    assert outcome_of(votes.items(), **more) == outcome


def test_a_weak_team_sends_a_tie_straight_to_the_expert():
    assert Panel(gain=0.5).judge([(0, True), (1, False)], None).advice == Advice.ASK_EXPERT


@given(ballots, st.floats(-0.5, 1.5), st.booleans())
def test_an_item_is_never_forgotten_and_the_learner_never_picks_its_side(votes, belief, is_stranded):
    outcome = outcome_of(votes, belief=belief, is_stranded=is_stranded)
    heard = [is_yes for person, is_yes in votes if person != 3]

    if outcome.match is None:
        assert outcome.cause or outcome.missing
        assert len(set(heard)) != 1
    else:
        assert 2 * heard.count(outcome.match) > len(heard)


def test_one_item_in_twenty_is_drawn_for_a_check():
    assert 70 < sum(is_drawn_for_check(group="1", item=item) for item in range(2000)) < 130


def test_a_dry_run_ends_at_the_latest_item_that_anyone_liked():
    assert dry_run([0, 0, 0.5, 0, 1]) == 2


@given(st.text() | st.just("a\u2028b\x85c\n"))
def test_any_text_is_one_line_of_jsonl(text):
    out = io.BytesIO()
    write_lines([{"name": text}], out)

    (line,) = out.getvalue().decode().splitlines()
    assert json.loads(line)["name"] == text
