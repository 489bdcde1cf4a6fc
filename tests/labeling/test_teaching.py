import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from labeling.features import pool_features
from labeling.learner import Learner, Pool
from labeling.sampling import Reason, choose_hard
from labeling.teaching import can_label, deal, margins
from tests.samples import clusters

VECTORS, KINDS = clusters(600, kinds=30, spread=0.1)
FEATURES = pool_features(VECTORS, VECTORS)


def learner_led_to(kind):
    prior = VECTORS @ VECTORS[kind == KINDS].mean(axis=0)
    return Learner(Pool(FEATURES, (prior - prior.mean()) / prior.std(), np.empty((0, 2), dtype=np.int64)))


def answer_pages(learner, matches, pages):
    for _ in range(pages):
        page = choose_hard(learner, np.isnan(learner.answers), 12)
        learner.learn({pick.position: float(matches[pick.position]) for pick in page})


def test_a_few_pages_teach_a_rare_kind_even_when_the_text_names_another():
    for led_to in (0, 7):
        learner = learner_led_to(led_to)
        answer_pages(learner, KINDS == 0, pages=6)
        assert np.array_equal(margins(learner) > 0, KINDS == 0)


def test_a_slip_that_other_answers_contradict_moves_the_labels_less():
    learner, (slip, *others) = learner_led_to(0), np.flatnonzero(KINDS == 0)[:4].tolist()
    learner.learn({slip: 0, **dict.fromkeys(others, 1), 1: 0})

    unanswered = (KINDS == 0) & np.isnan(learner.answers)
    assert (learner.robust_posterior() > learner.posterior())[unanswered].all()


@given(
    st.sets(st.integers(0, 599), max_size=40), st.dictionaries(st.integers(0, 599), st.booleans()), st.integers(0, 50)
)
def test_a_page_is_as_full_as_it_can_be_and_holds_only_what_is_available(open_ones, answers, count):
    learner = learner_led_to(0)
    learner.learn(answers)
    page = choose_hard(learner, np.isin(np.arange(600), list(open_ones)), count)

    assert len({pick.position for pick in page} & open_ones) == len(page) == min(count, len(open_ones))
    assert all(pick.reason == Reason.HARD for pick in page)


def test_labelling_takes_a_match_and_a_rejection():
    assert [can_label(answers) for answers in ([], [1, 1], [0], [0.5, 1], [0, 1])] == [False] * 4 + [True]


@given(st.integers(1, 10**9), st.integers(1, 12), st.integers(1, 12))
def test_ids_in_a_run_or_a_column_are_dealt_evenly(first, step, parts):
    counts = np.bincount(deal(first + step * np.arange(1200), parts))
    assert len(counts) == parts
    assert np.abs(counts * parts / 1200 - 1).max() < 0.1
