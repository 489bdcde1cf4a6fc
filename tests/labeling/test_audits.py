import numpy as np
import pytest
from scipy.stats import binomtest

from labeling.confirming import Check, check
from labeling.estimates import Sample, figures, views_to_find, wrong_labels
from labeling.stopping import Estimate, Step, roughly_left, seconds_for_a_view, step_after_audit, step_before_audit
from labeling.strata import Group, draw, stratify


def groups_of(*sizes):
    return dict(zip(Group, np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1]), strict=True))


def test_strata_hold_each_item_once_and_give_each_a_chance_at_any_size():
    dice = np.random.default_rng(0)
    for _ in range(150):
        sizes, size = dice.choice([0, 1, 3, 40, 700, 9000], 4), int(dice.choice([20, 200, 2000]))
        groups = groups_of(*sizes)
        strata = stratify(groups, size=size, likely_left=dice.choice([0, 50, 5000]))

        assert sorted(item for stratum in strata for item in stratum.items.tolist()) == list(range(sum(sizes)))
        assert all(1 <= stratum.draws <= len(stratum.items) for stratum in strata)
        assert all(np.isin(stratum.items, groups[stratum.group]).all() for stratum in strata)
        assert len({item for _, item in draw(strata, dice)}) == min(size, sum(sizes))


def test_the_first_half_of_a_draw_holds_half_of_each_stratum():
    strata = stratify(groups_of(200, 300, 100, 5000), size=200, likely_left=20)
    first = np.bincount([number for number, _ in draw(strata, np.random.default_rng(0))[:100]])
    assert np.abs(first - [stratum.draws / 2 for stratum in strata]).max() <= 1


@pytest.mark.parametrize("where", ["at the top", "anywhere", "nowhere"])
def test_the_estimate_is_unbiased_and_its_intervals_hold(where):
    dice, groups = np.random.default_rng(1), groups_of(200, 0, 100, 4700)
    rest = {"at the top": 0.8 * np.exp(-np.arange(4700) / 100), "anywhere": 0.03, "nowhere": 0}[where]
    is_wrong = np.r_[dice.random(300) < 0.05, dice.random(4700) < rest]
    true, left = 200 - is_wrong[:200].sum(), is_wrong[200:].sum()
    strata = stratify(groups, size=200, likely_left=0)

    found = []
    for _ in range(200):
        numbers, items = np.array(draw(strata, dice)).T
        counts = np.bincount(numbers, is_wrong[items]).astype(int)
        rows = zip(strata, counts, strict=True)
        found.append(figures([Sample(one.group, len(one.items), one.draws - wrong, wrong) for one, wrong in rows]))

    assert np.mean([one.matches_left.value for one in found]) == pytest.approx(left, rel=0.1, abs=2)
    for name, truth in {"precision": true / 200, "recall": true / (true + left), "matches_left": left}.items():
        assert np.mean([getattr(one, name).low <= truth <= getattr(one, name).high for one in found]) >= 0.92


def test_one_large_stratum_with_nothing_wrong_gets_clopper_and_pearsons_bound():
    found = wrong_labels([Sample(Group.ACCEPTED, 10**6, right=100)], 1)
    assert (found.low, found.high) == (0, pytest.approx(10**6 * binomtest(0, 100).proportion_ci().high, rel=0.01))


def test_a_census_is_exact_and_an_open_answer_counts_both_ways():
    found = figures([Sample(Group.ACCEPTED, 10, 8, 2), Sample(Group.REST, 30, 26, 2, unknown=2)])
    assert found.precision == Estimate(0.8, 0.8, 0.8)
    assert found.matches_left == Estimate(3, 2, 4)


def test_matches_found_since_the_draw_are_no_longer_left():
    samples = [Sample(Group.ACCEPTED, 50), Sample(Group.REST, 100, 5, 5), Sample(Group.REST, 900, 10)]
    later = figures(samples, found_since=25)

    assert (later.precision, later.recall.value, later.matches_left.value) == (None, 0.75, 25)
    assert views_to_find(samples) == 90
    assert views_to_find(samples, found_since=25, seen_since=40) == 55
    assert views_to_find(samples, found_since=25, seen_since=400) == 0
    assert views_to_find(samples, found_since=50) is None


def test_an_answer_against_a_label_needs_confirming_and_then_a_ruling():
    assert check(agree=1, differ=0, lead=2) == check(agree=2, differ=1, lead=2) == Check(is_right=True)
    assert check(agree=0, differ=1, lead=2) == check(agree=1, differ=1, lead=2) == Check(missing=1)
    assert check(agree=0, differ=2, lead=2) == Check(is_right=False)
    assert check(agree=2, differ=3, lead=2) == Check()


@pytest.mark.parametrize(
    ("changes", "step"),
    [
        ({}, Step.STOP),
        ({"is_outdated": True}, Step.AUDIT_AGAIN),
        ({"precision": Estimate(0.7, 0.6, 0.8)}, Step.MEND_LABELS),
        ({"recall": Estimate(1, 0.7, 1)}, Step.STOP_OR_AUDIT_MORE),
        ({"recall": Estimate(0.8, 0.6, 0.9), "views": 100}, Step.GO_ON),
        ({"recall": Estimate(0.8, 0.6, 0.9), "views": 3000}, Step.STOP_IF_COSTLY),
        ({"recall": Estimate(0.8, 0.6, 0.9), "views": 0}, Step.AUDIT_AGAIN),
    ],
)
def test_only_a_current_audit_that_vouches_for_the_recall_says_stop(changes, step):
    good = {"precision": None, "recall": Estimate(0.97, 0.92, 1), "views": None, "is_outdated": False}
    assert step_after_audit(left=Estimate(20, 0, 60), **good | changes) == step


def test_a_long_run_without_any_match_asks_for_other_words():
    assert step_before_audit(dry_run=96, known=0, left=None) == Step.REWORD
    assert step_before_audit(dry_run=96, known=1, left=None) == Step.AUDIT
    assert step_before_audit(dry_run=12, known=0, left=None) == Step.GO_ON


def test_the_rough_figure_counts_what_the_learner_takes_for_matches():
    assert roughly_left(np.repeat([0.5, 0, -0.5], [30, 20, 1000]), known=0, each_stands_for=2).value == 80


def test_pace_leaves_out_breaks_and_keeps_people_apart():
    assert seconds_for_a_view([[*range(0, 30, 3), *range(900, 930, 3)], range(1, 31, 3)]) == 3
    assert seconds_for_a_view([[0, 1]]) is None
