from concurrent.futures import ThreadPoolExecutor

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from retrieval.index import Index
from retrieval.scoring import (
    as_standing,
    away_from,
    fused,
    joint_probe,
    look_scores,
    pull_of_keys,
    standing,
    telling_apart,
    with_labels,
)
from retrieval.vectors import normalise
from tests.samples import clusters


@given(st.integers(0, 99), st.lists(st.integers(0, 200), min_size=1, max_size=4), st.integers(1, 30))
def test_an_index_built_in_steps_is_exact_within_a_mask(seed, sizes, count):
    vectors = clusters(max(sizes), seed=seed)[0].astype(np.float16)
    dice = np.random.default_rng(seed)
    probe, among = normalise(dice.normal(size=32)), dice.random(len(vectors)) < 0.5

    index = Index(32)
    for size in sizes:
        index.catch_up(vectors[:size])

    exact = [row for row in np.argsort(-vectors @ probe) if among[row]]
    assert index.nearest(probe, count, among=among).tolist() == exact[:count]


def test_threads_add_and_search_at_once():
    vectors, _ = clusters(4000)
    index = Index(32)

    def add_and_find(size):
        index.catch_up(vectors[:size])
        return index.nearest(vectors[size - 1], 1)[0]

    sizes = range(10, 4001, 10)
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(add_and_find, sizes)) == [size - 1 for size in sizes]
    assert len(index) == 4000


@given(st.integers(0, 99), st.integers(1, 50))
def test_scores_stay_between_0_and_1_and_labels_only_pull_their_way(seed, count):
    vectors, _ = clusters(count, seed=seed)
    dice = np.random.default_rng(seed)
    probes = {"text": normalise(dice.normal(size=32)), "example": vectors[0]}
    look = look_scores(standing(vectors, joint_probe(probes, vectors), vectors), vectors, probes, vectors)
    plain = fused(look, {"date": dice.random(count)}, {"date": 0.4})
    match = dice.random(count) < 0.5

    moved = with_labels(plain, dice.random(count), match).total
    assert ((moved >= 0) & (moved <= 1)).all()
    assert (np.where(match, moved - plain.total, plain.total - moved) >= 0).all()


def test_matches_carry_over_to_a_similar_search_and_rejections_only_to_the_same():
    sample, _ = clusters(300)
    probe = sample[0]
    keys = np.stack([probe, normalise(probe + 0.3 * sample[1]), sample[1]])

    on_matches, on_rejected = pull_of_keys(probe, keys, sample)
    assert 1 == on_matches[0] > on_matches[1] > on_matches[2] == 0
    assert on_rejected.tolist() == [1, 0, 0]


@given(st.integers(0, 99), st.floats(0, 0.95))
def test_the_learners_prior_ranks_as_the_fused_score_does(seed, share):
    vectors, _ = clusters(40, seed=seed)
    sources, shares = {"date": np.random.default_rng(seed).random(40)}, {"date": share}
    standings = standing(vectors, vectors[0], vectors)

    total = fused(look_scores(standings, vectors, {"text": vectors[0]}, vectors), sources, shares).total
    assert (np.diff(total[np.argsort(as_standing(standings, sources, shares))]) > -1e-6).all()


def test_a_bad_example_sinks_its_kind_and_keeps_the_rest_of_the_search():
    vectors, kinds = clusters(1000)
    probes = {"text": normalise(vectors[kinds < 2].mean(axis=0))}
    assert set(kinds[np.argsort(-vectors @ probes["text"])[:100]]) == {0, 1}

    probes["unlike"] = away_from(vectors[kinds == 1][:3], probes["text"], vectors)
    assert (kinds[np.argsort(-vectors @ joint_probe(probes, vectors))[:100]] == 0).mean() > 0.9


def test_the_probe_for_more_matches_is_not_led_along_the_axis_on_which_all_differ():
    dice, spreads = np.random.default_rng(0), np.r_[10, np.ones(31)]
    archive, matches = dice.normal(size=(2000, 32)) * spreads, dice.normal(size=(60, 32)) * spreads
    matches[:, :2] += 8, 6

    def found_by(probe):
        return np.count_nonzero(matches[30:] @ probe > np.quantile(archive @ probe, 0.99))

    assert found_by(telling_apart(matches[:30], archive[:0], archive)) >= 25
    assert found_by(matches[:30].mean(axis=0)) < 15
