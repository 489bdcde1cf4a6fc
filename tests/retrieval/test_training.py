import json
import subprocess
import sys

import numpy as np
import pytest

from retrieval.change.trained import FUSION_FILE, Fusing
from retrieval.errors import InputError
from retrieval.fusion import MODULES
from retrieval.metrics.ranks import recalls
from retrieval.metrics.words import likeness_of_words
from retrieval.training.batches import Batches
from retrieval.training.caption_json import described_in
from retrieval.training.examples import Examples
from retrieval.training.splits import Split
from tests.installation import ROOT

PUBLISHED_MILLIONS = [0.35, 2.71, 13.05, 8.02, 5.73, 8.14, 2.58, 2.27]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    out = tmp_path_factory.mktemp("fusion")
    subprocess.run([sys.executable, "-m", "tests.fusion_modules", out], cwd=ROOT, check=True)
    return out


def test_the_published_modules_have_their_published_sizes(built):
    sizes = json.loads((built / "facts.json").read_text())["sizes"]
    assert [round(sizes[module] / 1e6, 2) for module in MODULES[:8]] == PUBLISHED_MILLIONS


@pytest.mark.parametrize("module", MODULES)
def test_each_module_learns_knows_direction_and_runs_alike_without_torch(module, built):
    expected = np.load(built / module / "expected.npz")
    forward, backward = Fusing(built / module / FUSION_FILE, expected["grids"].__getitem__)(np.array([[0, 1], [1, 0]]))

    assert forward @ expected["fused"] > 0.99999 > forward @ backward
    assert expected["losses"][-1] < expected["losses"][0]


def test_an_items_texts_share_its_weight_and_a_bare_item_is_only_a_negative(built):
    losses = json.loads((built / "facts.json").read_text())["losses"]
    # With equal logits each term is the logarithm of a count: of 3 texts, and of 2 items or 3.
    assert losses == pytest.approx([(np.log(3) + np.log(2)) / 2, np.log(3)])


def test_a_reversal_is_a_negative_and_unchanged_pairs_are_not_each_others():
    links = np.array([[0, 0, 1], [0, 2, 1], [1, 3, 3], [2, 3, 3]])
    examples = Examples(None, None, np.arange(8).reshape(4, 2), np.zeros(4), None, links)
    (batch,) = Batches(examples, 32).epoch(np.random.default_rng(0))

    texts = {
        tuple(sides): batch.texts[row].tolist() for sides, row in zip(batch.sides.tolist(), batch.matches, strict=True)
    }
    assert texts == {(0, 1): [[0, 1], [2, 1]], (1, 0): [[1, 0], [1, 2]], (2, 3): [[3, 3]], (4, 5): [[3, 3]], (6, 7): []}


def test_a_tie_counts_against_the_match():
    scores = np.array([[9, 1, 1, 1, 1, 1], [1, 1, 1, 1, 1, 1]])
    assert recalls(scores, np.eye(2, 6, dtype=bool)) == {"r1": 50, "r5": 50, "r10": 100}


def test_words_are_compared_in_both_languages():
    same = likeness_of_words(
        ["Two houses are built.", "建起了房屋"], [["a road", "two houses are built"], ["建起了房屋"]]
    )
    assert same == pytest.approx({"bleu1": 100, "bleu4": 100, "rouge_l": 100})
    assert likeness_of_words(["two houses are built"], [["two roads are built"]])["rouge_l"] == 75


def test_caption_json_is_tidied_and_its_faults_are_named():
    image = {"filepath": "val", "filename": "a.png", "split": "Val", "changeflag": 0.0}
    sentences = [{"raw": " no  change ."}, {"tokens": ["the", "same"]}, {"raw": "no change."}, {"raw": " "}]
    assert described_in({"images": [image | {"sentences": sentences}]}) == [
        ("val/a.png", ["no change.", "the same"], Split.VALIDATION, False)
    ]

    faults = {"{}": 'a list "images"', "[1]": "Image 1"}
    for text, cause in (faults | {json.dumps([image | {"split": "x", "sentences": []}]): "split of a.png"}).items():
        with pytest.raises(InputError, match=cause):
            described_in(json.loads(text))
