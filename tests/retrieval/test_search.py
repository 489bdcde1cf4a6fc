from concurrent.futures import ThreadPoolExecutor

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from retrieval.index import Index
from retrieval.scoring import pull_of_keys, score, with_labels
from retrieval.vectors import normalise
from tests.samples import clusters


@given(st.integers(0, 99), st.lists(st.integers(0, 200), min_size=1, max_size=4), st.integers(1, 30))
def test_an_index_built_in_steps_is_exact_within_a_mask(seed, sizes, count):
    vectors, _ = clusters(max(sizes), seed=seed)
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
    plain = score(vectors, {"text": normalise(dice.normal(size=32)), "example": vectors[0]}, vectors)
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
