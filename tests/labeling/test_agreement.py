from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeling.agreement import alpha


def counts_of(*observers):
    """Each observer's answers are a text with one character for each item, and a dot where they gave none."""
    answers = sorted(set("".join(observers)) - {"."})
    return [[item.count(answer) for answer in answers] for item in zip(*observers, strict=True)]


@pytest.mark.parametrize(
    ("observers", "published"),
    [
        (("0100000010", "1110010000"), 0.095),
        (("aabbdcccedda", "babbbccceddd"), 0.692),
        (("123321412...", "1233224125.3", ".3332342251.", "12332441251."), 0.743),
    ],
)
def test_the_worked_examples_of_computing_krippendorffs_alpha_reliability(observers, published):
    assert alpha(counts_of(*observers)) == pytest.approx(published, abs=0.0005)


@pytest.mark.parametrize("counts", [[], [[1, 0], [0, 1]], [[3, 0], [2, 0], [0, 1]]])
def test_it_is_unknown_until_both_answers_have_been_compared(counts):
    assert alpha(counts) is None


@given(st.lists(st.lists(st.integers(0, 2), max_size=4), max_size=12))
def test_it_compares_pairs_within_items_with_all_pairs(items):
    items = [[0, 1], *items]
    paired = [item for item in items if len(item) > 1]
    pooled = [answer for item in paired for answer in item]

    within = sum((one != other) / (len(item) - 1) for item in paired for one, other in permutations(item, 2))
    by_chance = np.mean([one != other for one, other in permutations(pooled, 2)])
    counts = [[item.count(answer) for answer in range(3)] for item in items]
    assert alpha(counts) == pytest.approx(1 - within / len(pooled) / by_chance)
