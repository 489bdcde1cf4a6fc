import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.learning.batches import Batches
from retrieval.learning.heads import slots_of
from retrieval.learning.lessons import Lessons
from retrieval.metrics.ranks import agreement
from tests.installation import ROOT


@pytest.fixture(scope="module")
def facts(tmp_path_factory):
    out = tmp_path_factory.mktemp("learning")
    subprocess.run([sys.executable, "-m", "tests.learning_facts", out], cwd=ROOT, check=True)
    return json.loads((out / "facts.json").read_text())


def test_every_loss_learns_what_the_encoder_does_not_know(facts):
    assert min(facts["accuracy"].values()) > 0.95, facts["accuracy"]


def test_a_text_that_was_not_read_is_put_near_those_with_its_words(facts):
    assert facts["stand_ins"] == [0, 1, 2, 3]


def test_alignment_brings_the_sensors_together(facts):
    assert facts["gap"]["alignment"] < facts["gap"]["infonce"] / 2


def test_a_training_goes_on_from_its_checkpoint_to_the_same_weights(facts):
    assert facts["steps_after_a_kill"] == 10 and facts["is_as_unbroken"]


def test_margins_rise_or_fall_with_likeness_and_are_fixed_without_a_text(facts):
    assert facts["margins"]["fixed"] == pytest.approx([0.2] * 4)
    assert facts["margins"]["rising"] == pytest.approx([0.2, 0.2, 0.6, 1])
    assert facts["margins"]["falling"] == pytest.approx([0.2, 0.6, 0.5545, 0], abs=1e-4)


def test_a_rejected_image_comes_before_a_harder_one(facts):
    assert facts["triplets"] == pytest.approx([0.3, 0.1])


def test_distillation_is_symmetric_and_zero_for_towers_that_agree(facts):
    same, there, back = facts["distillation"]
    assert same == 0 and there == pytest.approx(back) and there > 0


@given(st.integers(0, 1000), st.integers(1, 4), st.booleans())
def test_an_epoch_has_each_match_once_and_brings_its_texts_rejections(seed, alike, all_texts):
    dice = np.random.default_rng(seed)
    links = np.c_[np.arange(40).repeat(2), dice.integers(3, size=80)]
    rejections = np.array([[40, text] for text in range(3)])
    lessons = Lessons(dice.normal(size=(41, 4)).round(), np.zeros((3, 4)), None, links, rejections, *[None] * 4)
    batches = Batches(lessons, 8, alike=alike, all_texts=all_texts)

    epoch = [batch for batch, _ in zip(batches.drawn(seed), range(len(batches)), strict=False)]
    assert sorted(np.concatenate([batch.images[:-1] for batch in epoch])) == list(range(40))
    assert all(batch.rejected[-1].all() and batch.matches[:-1].any(axis=1).all() for batch in epoch)


def test_words_are_read_in_any_case_and_in_chinese():
    first, second, chinese = slots_of(["Two red roofs.", "two RED roofs", "红屋顶"])
    assert (first == second).all() and np.count_nonzero(first) == np.count_nonzero(chinese) == 5


def test_agreement_runs_from_the_same_order_to_its_reverse():
    scores = np.arange(50.0)[None]
    assert (agreement(scores, scores), agreement(scores, -scores)) == (100, 0)
