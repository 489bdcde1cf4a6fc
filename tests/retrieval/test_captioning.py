import json
from math import log

import numpy as np
import pytest

from retrieval.captioning.asking import Record, doubt_of
from retrieval.captioning.records import read_record
from retrieval.captioning.sampling import next_of_sample
from retrieval.errors import InputError
from retrieval.metrics.captions import cider, compare


def test_a_record_is_read_through_a_code_fence_and_tidied():
    reply = 'Here:\n```json\n{"durable_change": false, "captions": [" a\\nfield ", "a field", "农田"]}\n```'
    assert read_record(reply, of_pairs=True) == Record(False, ["a field", "农田"])
    assert read_record(reply, of_pairs=False).as_json() == {"captions": ["a field", "农田"]}


@pytest.mark.parametrize(
    "fault",
    [
        *({"durable_change": value} for value in ("yes", 1, None)),
        *(
            {"captions": value}
            for value in ([], ["a"] * 6, "a road", ["a", "…"], [3], ["a" * 501], ["a\0"], ["\ud800"])
        ),
    ],
)
def test_a_record_with_any_fault_is_refused_whole(fault):
    with pytest.raises(InputError, match="not a valid record"):
        read_record(json.dumps({"durable_change": True, "captions": ["a road"]} | fault), of_pairs=True)


def test_doubt_about_a_pair_is_about_its_decision():
    tokens = [("{", 0), (" true", log(0.75)), (" road", log(0.01))]
    assert doubt_of(tokens, of_pairs=True) == pytest.approx(0.5)
    assert doubt_of([("a", log(0.9)), ("b", log(0.1))], of_pairs=False) == pytest.approx(0.7)
    assert doubt_of([], of_pairs=True) is None


@pytest.mark.parametrize("share", [0.03, 0.2, 0.5, 0.7])
def test_a_sample_is_about_half_changed_however_rare_change_is(share):
    dice = np.random.default_rng(0)
    is_changed = dice.random(6000) < share
    scores, seen = 0.3 + 0.35 * is_changed + dice.normal(0, 0.1, 6000), []
    for _ in range(12):
        left, changed = np.setdiff1d(np.arange(6000), seen), int(is_changed[seen].sum())
        seen += next_of_sample(left, scores[left], 16, changed=changed, unchanged=len(seen) - changed)
    assert len(set(seen)) == 192 and 0.4 < is_changed[seen].mean() < 0.6


def test_a_captioner_is_scored_on_its_decisions_and_on_the_words_of_changed_pairs():
    still, built = [Record(False, ["no change"])], [Record(True, ["a road is built"]), Record(True, ["new road"])]
    said = [Record(True, ["a road", "is cut"]), still[0], still[0], Record(True, ["x"])]
    figures = compare(said, [built, still, still, still])

    assert (figures["accuracy"], figures["balanced_accuracy"], figures["f1"]) == pytest.approx((75, 250 / 3, 200 / 3))
    changed = figures["changed"]
    assert (changed["items"], changed["captions"], changed["token_f1"], changed["rouge_l"]) == (1, 2, 75, 75)


def test_cider_is_ten_for_the_same_words_and_gives_nothing_for_what_all_share():
    right = [["one two three four"], ["five six seven eight"]]
    assert cider([own[0] for own in right], right) == pytest.approx(10)
    assert cider(["the same", "the same"], [["the same"], ["the same"]]) == 0
