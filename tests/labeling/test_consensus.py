import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeling.consensus import Outcome, deserves_check, settle
from labeling.formats import FORMATS, Row
from labeling.stopping import dry_run

votes, overlaps = st.integers(0, 6), st.none() | st.integers(1, 5)


@pytest.mark.parametrize(
    ("yes", "no", "overlap", "checked", "outcome"),
    [
        (1, 0, None, False, Outcome(True, "annotator")),
        (0, 1, None, True, Outcome(False, "annotator", missing=1)),
        (2, 0, None, True, Outcome(True, "consensus")),
        (1, 1, None, False, Outcome(cause="split")),
        (0, 0, None, False, Outcome(missing=1)),
        (1, 0, 1, True, Outcome(True, "annotator")),
        (1, 0, 2, False, Outcome(missing=1)),
        (1, 1, 3, False, Outcome(missing=1)),
        (2, 1, 3, False, Outcome(cause="split")),
        (0, 3, 3, False, Outcome(False, "consensus")),
    ],
)
def test_worked_cases(yes, no, overlap, checked, outcome):
    assert settle(yes=yes, no=no, ruling=None, overlap=overlap, checked=checked) == outcome


@given(votes, votes, st.booleans(), overlaps, st.booleans())
def test_a_ruling_decides_whatever_the_votes(yes, no, ruling, overlap, checked):
    assert settle(yes=yes, no=no, ruling=ruling, overlap=overlap, checked=checked) == Outcome(ruling, "expert")


@given(votes, votes, overlaps, st.booleans())
def test_an_item_is_never_left_stranded_nor_labelled_against_a_vote(yes, no, overlap, checked):
    outcome = settle(yes=yes, no=no, ruling=None, overlap=overlap, checked=checked)

    if outcome.match is None:
        assert outcome.disputed != bool(outcome.missing)
    else:
        assert (no if outcome.match else yes) == 0


def test_first_votes_are_all_checked_and_later_ones_at_times():
    assert all(deserves_check(earlier_votes=23, query=1, item=item) for item in range(100))
    assert 70 < sum(deserves_check(earlier_votes=24, query=1, item=item) for item in range(1000)) < 130


def test_a_dry_run_ends_at_the_latest_item_that_anyone_liked():
    assert dry_run([0, 0, 0.5, 0, 1]) == 2


@given(st.text() | st.just("a\u2028b\x85c\n"))
def test_any_text_is_one_line_of_jsonl(text):
    out = io.BytesIO()
    FORMATS["jsonl"].write([Row(text, True, "expert", text, 1, "/", text, "0", (0, 0, 1, 1), None, None, None)], out)

    (line,) = out.getvalue().decode().splitlines()
    assert json.loads(line)["name"] == text
