import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from labeling.consensus import Cause
from labeling.doubts import Examination, Standing, Suspicion, Twins, centred, doubts, find_twins, trusts_learner
from labeling.lessons import about_annotators, for_the_learner
from tests.samples import clusters

VECTORS, KINDS = clusters(200)
TRUTH = (KINDS == 0).astype(np.float32)
LONE_YES, LONE_NO = Standing(True), Standing(False)
standings = st.builds(Standing, st.booleans(), st.integers(1, 3), st.booleans(), st.booleans())


def examine(labels):
    return Examination(VECTORS, labels, np.zeros(len(labels), dtype=bool), VECTORS)


def test_the_learner_suspects_the_planted_labels_and_no_others():
    labels = TRUTH.copy()
    labels[[0, 5, 1]] = 1 - labels[[0, 5, 1]]

    assert not examine(TRUTH).suspicions()
    assert [(one.subject, one.match) for one in examine(labels).suspicions()] == [(0, False), (1, True), (5, False)]


def test_a_match_that_is_unlike_all_other_labels_is_not_suspected():
    labels = np.where(KINDS > 1, 0, np.nan).astype(np.float32)
    labels[0] = 1
    assert examine(labels).gaps[0] > 0.9
    assert not examine(labels).suspicions()


def test_twins_are_copies_with_opposite_labels_and_the_doubted_one_comes_first():
    vectors, labels = np.r_[VECTORS, VECTORS[:2] + 0.005], np.r_[TRUTH, 0, 0]
    gaps = np.r_[np.zeros(200), 1, 0]

    ((first, second, likeness),) = find_twins(centred(vectors, VECTORS), labels, gaps)
    assert (first, second) == (200, 0) and likeness > 0.99
    assert not find_twins(centred(vectors, VECTORS), labels, gaps, count=0)


def test_of_twins_the_one_with_less_behind_it_is_disputed():
    pair = [Twins(1, 2, 0.95)]
    assert doubts({1: LONE_YES, 2: LONE_NO}, pair, []) == {1: Cause.TWIN}
    assert doubts({1: Standing(True, votes=2), 2: LONE_NO}, pair, []) == {2: Cause.TWIN}
    assert doubts({1: Standing(True, is_ruled=True), 2: LONE_NO}, pair, []) == {2: Cause.TWIN}

    agreed = {1: Standing(True, votes=2), 2: Standing(False, votes=3)}
    assert not doubts(agreed, pair, [])
    assert doubts(agreed, [Twins(1, 2, 1.0)], []) == {1: Cause.TWIN}


@given(standings, standings, st.floats(0.92, 1), st.floats(0.8, 1.2), st.floats(0.7, 1), st.booleans())
def test_only_overwhelming_evidence_troubles_an_expert_about_a_label_that_waits_or_is_agreed(
    first, second, likeness, gap, dissent, is_trusted
):
    labels, suspicion = {1: first, 2: second}, Suspicion(1, True, gap, dissent)
    for subject, cause in doubts(labels, [Twins(1, 2, likeness)], [suspicion], is_trusted=is_trusted).items():
        label = labels[subject]
        assert not label.is_ruled
        if cause == Cause.TWIN:
            assert first.match != second.match
            assert likeness >= 0.99 or (label.votes == 1 and not label.is_waiting)
        else:
            assert label.match and not label.is_waiting
            assert suspicion.is_overwhelming or (label.votes == 1 and is_trusted)


def test_a_learner_whose_doubts_are_mostly_wrong_loses_its_say():
    assert trusts_learner(upheld=4, overturned=0) and trusts_learner(upheld=20, overturned=20)
    assert not trusts_learner(upheld=5, overturned=0)


def test_a_ruling_teaches_more_where_it_surprises_reaches_far_or_checks_a_newcomer():
    labels, leads = np.array([np.nan, np.nan, 0, 0]), np.array([0, 0, -1, -1])
    near, far, likely_wrong, likely_right = for_the_learner(
        labels=labels, leads=leads, beliefs=np.array([0.5, 0.5, 1, 0]), reach=np.array([0.1, 5, 1, 1])
    )
    assert far > near and likely_wrong > far > likely_right
    assert about_annotators([0, 50]) > about_annotators([50, 50]) > about_annotators([])
