from collections import Counter

import pytest

from labeling.turns import LONGEST_STRIDE, PATIENCE, share_out


def places_over(pages, size, dry_runs):
    total, due = Counter(), dict.fromkeys(dry_runs, 0.0)
    for _ in range(pages):
        shares, due = share_out(size, due, dry_runs)
        assert shares.total() == size
        total += shares
    return total


@pytest.mark.parametrize("size", [1, 5, 12, 100])
@pytest.mark.parametrize("classes", [2, 3, 9])
def test_classes_that_keep_finding_matches_get_the_same_share(size, classes):
    assert set(places_over(classes, size, dict.fromkeys(range(classes), PATIENCE)).values()) == {size}


def test_a_class_that_has_run_dry_gets_less_and_never_nothing():
    total = places_over(100, 12, {1: 0, 2: 2 * PATIENCE, 3: 10**6})
    assert total[1] / total[2] == pytest.approx(2, rel=0.1)
    assert total[1] / total[3] == pytest.approx(LONGEST_STRIDE, rel=0.1)
