import numpy as np

from retrieval.heat import heat_of
from retrieval.vectors import normalise

GROUND, THING, OTHER = np.eye(32)[:3]
ARCHIVE = normalise(GROUND + np.random.default_rng(0).normal(0, 0.1, (200, 32)))


def test_an_example_lights_up_what_sets_it_apart_and_not_the_ground_that_all_images_have():
    patches = np.tile(GROUND, (4, 4, 1))
    patches[1, 2] = normalise(0.3 * GROUND + THING)

    heat = heat_of(patches, normalise(2 * GROUND + THING), ARCHIVE)
    assert np.argwhere(heat > 0.01).tolist() == [[1, 2]]
    assert heat.max() == 1


def test_an_even_image_is_hot_all_over_only_if_it_fits():
    patches = np.tile(normalise(GROUND + THING), (4, 4, 1))
    assert heat_of(patches, THING, ARCHIVE).min() == 1
    assert heat_of(patches, OTHER, ARCHIVE).max() < 0.4
