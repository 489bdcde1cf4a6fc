import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.imagery.tiling import Window
from retrieval.scales import CONTEXT, WHOLE, WINDOWS, ScaleIndex, Scales
from retrieval.scoring import standing
from retrieval.vectors import normalise

CHIPS, DIMENSIONS = 2000, 32


def random_vectors(seed, *shape):
    return normalise(np.random.default_rng(seed).normal(size=(*shape, DIMENSIONS)))


def index_of(scale, blocks, rows):
    index = ScaleIndex(scale, DIMENSIONS)
    index.add(0, blocks[rows].reshape(len(rows), -1), rows)
    return index


def best(scales, wholes, rows, probe):
    return scales.best(rows, probe, standing(wholes[rows], probe, wholes))


@pytest.fixture
def parts():
    """Wholes, windows, context and a probe, none related to another."""
    return random_vectors(0, CHIPS), random_vectors(1, CHIPS, 9), random_vectors(2, CHIPS, 1), random_vectors(3)


def test_a_thing_in_one_window_lifts_its_chip_and_is_outlined(parts):
    wholes, windows, context, probe = parts
    wholes[5], windows[7, 2], context[9, 0] = probe, probe, probe
    shuffled = np.random.default_rng(0).permutation(CHIPS)
    scales = Scales(wholes, [index_of(WINDOWS, windows, shuffled), index_of(CONTEXT, context, shuffled[::-1])])

    standings, boxes = best(scales, wholes, np.arange(CHIPS), probe)
    assert set(np.argsort(-standings)[:3]) == {5, 7, 9}
    assert boxes[[5, 7, 9]].tolist() == [list(WHOLE), [0.5, 0, 0.5, 0.5], [-0.5, -0.5, 2, 2]]
    assert set(scales.nearest(probe, 2)) == {7, 9}


def test_having_more_vectors_is_no_advantage(parts):
    wholes, windows, context, probe = parts
    rows = np.arange(CHIPS)
    scales = Scales(wholes, [index_of(WINDOWS, windows, rows[500:1500]), index_of(CONTEXT, context, rows[1000:])])

    before = standing(wholes, probe, wholes)
    after, boxes = scales.best(rows, probe, before)
    assert np.allclose(after[:500], before[:500])
    assert (boxes[:500] == WHOLE).all()
    assert np.abs((after - before).reshape(4, 500).mean(axis=1)).max() < 0.1
    assert np.histogram(np.argsort(-after)[:200], bins=4, range=(0, CHIPS))[0].min() > 25


@given(st.lists(st.integers(0, 39), max_size=12), st.integers(1, 40))
def test_a_standing_does_not_depend_on_what_else_is_asked(asked, indexed):
    wholes, probe, rows = random_vectors(0, 40), random_vectors(3), np.array(asked, int)
    scales = Scales(wholes, [index_of(WINDOWS, random_vectors(1, 40, 9), np.arange(indexed))])

    standings, boxes = best(scales, wholes, np.arange(40), probe)
    some_standings, some_boxes = best(scales, wholes, rows, probe)
    assert np.isfinite(standings).all()
    assert np.allclose(some_standings, standings[rows], atol=1e-5)
    assert np.array_equal(some_boxes, boxes[rows])


@given(st.lists(st.booleans(), min_size=30, max_size=40), st.integers(1, 12))
def test_a_mask_gives_what_exact_search_gives(allowed, count):
    wholes, windows, probe = random_vectors(0, 40), random_vectors(1, 40, 9), random_vectors(3)
    scales = Scales(wholes, [index_of(WINDOWS, windows, np.arange(40)[::-1])])

    rows = np.flatnonzero(allowed)
    exact = rows[np.argsort(-(windows[rows].astype(np.float16) @ probe).max(axis=1))][:count]
    assert scales.nearest(probe, count, among=np.array(allowed)).tolist() == exact.tolist()


def test_a_blank_window_never_wins(parts):
    wholes, windows, _, probe = parts
    windows = normalise(windows - 3 * probe)  # all cosines are below that of zeros
    windows[:10, :8], windows[10:20] = 0, 0
    scales = Scales(wholes, [index_of(WINDOWS, windows, np.arange(CHIPS))])

    _, boxes = best(scales, wholes, np.arange(20), probe)
    assert {tuple(box) for box in boxes[:10]} <= {WHOLE, WINDOWS.boxes[8]}
    assert (boxes[10:] == WHOLE).all()


def test_blocks_that_two_threads_both_bring_are_added_once():
    blocks, rows = random_vectors(1, 6, 9), np.arange(6)
    index = index_of(WINDOWS, blocks, rows[:4])
    index.add(2, blocks[2:].reshape(4, -1), rows[2:])
    index.add(0, blocks[:3].reshape(3, -1), rows[:3])

    assert np.allclose(index.cosines(blocks[0, 0], rows), blocks @ blocks[0, 0], atol=1e-3)


@given(st.integers(1, 300), st.integers(1, 300))
def test_windows_lie_in_their_chip_and_cover_it(width, height):
    covered = np.zeros((height, width), bool)
    for box in WINDOWS.boxes:
        x, y, across, down = box.window(Window(0, 0, width, height))
        assert covered[y : y + down, x : x + across].shape == (down, across)
        assert min(across, down) >= 1
        covered[y : y + down, x : x + across] = True
    assert covered.all()


def test_a_search_by_filters_alone_outlines_nothing(parts):
    wholes, windows, _, _ = parts
    scales, probe = Scales(wholes, [index_of(WINDOWS, windows, np.arange(CHIPS))]), np.zeros(DIMENSIONS)

    standings, boxes = best(scales, wholes, np.arange(5), probe)
    assert not standings.any()
    assert (boxes == WHOLE).all()
    assert not len(scales.nearest(probe, 5))
