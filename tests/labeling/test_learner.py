import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from labeling import learner as settings
from labeling.features import pool_features
from labeling.learner import Learner, Pool
from labeling.sampling import EXPLORE_AFTER, choose
from tests.samples import clusters

VECTORS, KINDS = clusters(200)
FEATURES = pool_features(VECTORS, VECTORS)
NOWHERE = np.empty((0, 2), dtype=np.int64)
ALL = np.ones(200, dtype=bool)


def learner_for(prior=None, elsewhere=NOWHERE, **options):
    prior = np.random.default_rng(0).normal(size=200) if prior is None else prior
    return Learner(Pool(FEATURES, prior.astype(np.float32), elsewhere), **options)


@given(st.lists(st.dictionaries(st.integers(0, 30), st.sampled_from([0.0, 0.5, 1.0, None])), max_size=6))
def test_answers_corrections_and_withdrawals_in_steps_give_the_textbook_posterior(steps):
    learner, standing = learner_for(), {}
    for answers in steps:
        learner.learn(answers)
        learner.beliefs()
        standing = {position: value for position, value in (standing | answers).items() if value is not None}

    known = list(standing)
    mean = settings.PRIOR_WEIGHT * learner.pool.prior / (1 + len(known) / settings.PRIOR_HALVES_AFTER)
    kernel = np.exp(settings.SHARPNESS * (FEATURES @ FEATURES[known].T - 1))
    weights = np.linalg.solve(kernel[known] + settings.NOISE * np.eye(len(known)), [*standing.values()] - mean[known])
    assert np.allclose(learner.posterior(), mean + kernel @ weights, atol=1e-3)


def test_the_search_starts_the_queue_and_votes_then_overrule_it():
    learner = learner_for(prior=(KINDS == 1) * 2.0)
    assert {(KINDS[pick.position], pick.reason) for pick in choose(learner, ALL, 12, dry_run=0)} == {(1, "search")}

    learner.learn({0: 1.0, 1: 0.0})
    assert {(KINDS[pick.position], pick.reason) for pick in choose(learner, ALL, 12, dry_run=0)} == {(0, "likely")}


def test_rare_matches_within_a_kind_keep_the_queue_on_that_kind():
    learner = learner_for(prior=np.zeros(200))
    learner.learn({int(position): float(position == 0) for position in np.flatnonzero(KINDS == 0)[:30]})

    assert {KINDS[pick.position] for pick in choose(learner, np.isnan(learner.answers), 6, dry_run=0)} == {0}


def test_past_its_cap_the_learner_keeps_the_rare_answer():
    learner = learner_for(max_teachers=16)
    learner.learn({0: 1.0})
    learner.learn({int(position): 0.0 for position in np.flatnonzero(KINDS != 0)})

    assert len(learner.teachers) == 16
    assert set(KINDS[np.argsort(-learner.beliefs())[:40]]) == {0}


def test_another_querys_matches_sink_only_once_answers_show_that_they_differ():
    theirs = np.arange(0, 100, 5)
    elsewhere = np.column_stack([theirs, np.zeros_like(theirs)])

    def shift(answers):
        with_them, without = learner_for(elsewhere=elsewhere), learner_for()
        with_them.learn(answers)
        without.learn(answers)
        return with_them.beliefs() - without.beliefs()

    assert not shift({}).any()
    assert not shift({0: 1.0, 5: 1.0, 10: 0.0}).any()
    assert np.flatnonzero(shift({0: 0.0, 5: 0.0}) < 0).tolist() == theirs.tolist()


def test_after_a_dry_run_the_page_spreads_over_kinds():
    learner = learner_for(prior=(KINDS == 1) * 0.5)
    learner.learn({0: 0.0})

    plain, dry = (choose(learner, ALL, 12, dry_run=run) for run in (0, EXPLORE_AFTER))
    assert len({KINDS[pick.position] for pick in plain}) <= 2
    assert len({KINDS[pick.position] for pick in dry}) >= 4
    assert [pick.reason for pick in dry] == ["variety"] * 9 + ["hard"] * 3


@given(st.sets(st.integers(0, 199)), st.integers(0, 40), st.sampled_from([0, EXPLORE_AFTER]))
def test_a_page_is_full_distinct_and_allowed(allowed, count, dry_run):
    picks = choose(learner_for(), np.isin(np.arange(200), list(allowed)), count, dry_run=dry_run)

    assert len({pick.position for pick in picks} & allowed) == len(picks) == min(count, len(allowed))


@given(st.integers(1, 60), st.booleans())
def test_features_are_finite_for_tiny_pools_and_for_copies(count, are_copies):
    vectors = VECTORS[[0] * count] if are_copies else VECTORS[:count]
    assert np.isfinite(pool_features(vectors, vectors)).all()


def test_metadata_starts_the_queue_and_ceases_to_count_once_answers_show_it_wrong():
    vectors, kinds = clusters(500, spread=0.5)
    favoured = np.arange(500) >= 250
    metadata = np.where(favoured & (kinds != 0), 4.0, 0.0)
    learner = Learner(Pool(vectors, 2.0 * (kinds == 0), np.empty((0, 2), dtype=np.int64), metadata))

    first = np.argsort(-learner.beliefs())[:12]
    assert metadata[first].all()

    learner.learn(dict.fromkeys(first.tolist(), 0.0))
    assert (kinds[np.argsort(-learner.beliefs())[:12]] == 0).all()
