import hashlib
import io

import numpy as np
import pytest
import shapely
from PIL import Image

from retrieval.imagery.tiling import Window
from retrieval.training import overlaps, twins
from retrieval.training.splits import Scheme, Split, Spot, deal_splits
from retrieval.training.twins import fingerprint, twin_groups
from tests.samples import encoded, noise

WHOLE = Window(0, 0, 8, 8)


def hashed(name):
    return hashlib.sha256(str(name).encode()).hexdigest()


def placed(x, y, *, side=0.01, **known):
    return Spot([hashed((x, y))], WHOLE, shapely.box(x, y, x + side, y + side), **known)


def photo(*names, window=WHOLE, **known):
    return Spot([hashed(name) for name in names], window, None, **known)


@pytest.fixture(scope="module")
def scattered():
    return [placed(x, y) for x, y in np.random.default_rng(0).random((3000, 2))]


def test_no_ground_is_in_two_splits(scattered, monkeypatch):
    monkeypatch.setattr(overlaps, "SHAPES_AT_ONCE", 200)
    splits = np.array(deal_splits(scattered))
    shapes = np.array([spot.footprint for spot in scattered])

    assert [(splits == split).mean() for split in Split] == pytest.approx([0.65, 0.14, 0.14], abs=0.06)
    for one, other in ((0, 1), (0, 2), (1, 2)):
        common = shapely.union_all(shapes[splits == one]).intersection(shapely.union_all(shapes[splits == other]))
        assert max(shapely.area(shapely.get_parts(common)), default=0) < 0.03 * shapes[0].area


def test_what_was_dealt_stays_put_wherever_new_items_come(scattered):
    groups = np.random.default_rng(1).integers(0, 2500, len(scattered))
    first = deal_splits(scattered[1500:], twins=np.unique(groups[1500:], return_inverse=True)[1])
    known = [spot._replace(earlier=split) for spot, split in zip(scattered[1500:], first, strict=True)]
    again = deal_splits([*scattered[:1500], *known], twins=groups)

    assert all(now == then for then, now in zip(first, again[1500:], strict=True) if then is not None)
    for group in range(2500):
        assert len({again[item] for item in np.flatnonzero(groups == group)} - {None}) <= 1


def test_chips_that_only_touch_are_all_kept_and_a_seed_draws_anew():
    tiles = [placed(x / 100, y / 100) for x in range(40) for y in range(40)]
    assert None not in deal_splits(tiles)
    assert deal_splits(tiles, Scheme(seed=1)) != deal_splits(tiles)
    assert set(deal_splits(tiles, Scheme(validation=0, test=50))) == {Split.TRAIN, Split.TEST}


def test_a_twin_joins_its_twin_and_one_that_cannot_is_left_out():
    photos = [photo(number) for number in range(200)]
    splits = deal_splits(photos, twins=np.arange(200) // 2)
    assert splits[::2] == splits[1::2] and set(splits) == set(Split)

    apart = [placed(0, 0, stated=Split.TEST), placed(5, 5, stated=Split.TRAIN), placed(5.01, 5)]
    assert deal_splits(apart, twins=np.array([0, 1, 0])) == [Split.TEST, Split.TRAIN, None]


def test_a_stated_split_draws_its_block_along_and_a_test_image_is_not_trained_on():
    block = [placed(0.01, 0), placed(0, 0, stated=Split.TEST), placed(0.02, 0, stated=Split.TRAIN)]
    assert deal_splits(block) == [Split.TEST, Split.TEST, Split.TRAIN]

    shared = [photo("2019", "2020", stated=Split.TRAIN), photo("2020", "2021", stated=Split.TEST)]
    edge = [photo("a", stated=Split.TEST), photo("a", window=Window(4, 0, 8, 8), stated=Split.TRAIN)]
    assert deal_splits([*shared, *edge]) == [None, Split.TEST, Split.TEST, None]


def test_photos_taken_a_few_metres_apart_are_of_one_ground():
    near = [Spot([hashed(x)], WHOLE, shapely.Point(x, 0), split) for x, split in ((0, Split.TEST), (1e-4, Split.TRAIN))]
    assert deal_splits(near) == [Split.TEST, None]


@pytest.mark.parametrize("all_compared", [10_000, 1000])
def test_near_duplicates_share_a_group_and_others_do_not(all_compared, monkeypatch):
    monkeypatch.setattr(twins, "ALL_COMPARED", all_compared)
    images = [noise(seed, (12, 12)).resize((48, 48)) for seed in range(600)]
    copies = [Image.open(io.BytesIO(encoded(image.resize((36, 36)), "JPEG"))) for image in images]

    groups = twin_groups(b"".join(fingerprint([image]) for image in [*images, *copies, *images[:1] * 50]))
    assert (groups[:600] == groups[600:1200]).all() and (groups[1200:] == groups[0]).all()
    assert len(set(groups)) == 600
