import io

import numpy as np
import pytest
from PIL import Image

from retrieval.errors import InputError
from retrieval.scales import CONTEXT, WHOLE
from tests.samples import noise, terrain, write_raster
from tests.workbench.conftest import ingest
from workbench.catalog.vector_sets import encoder_of, vector_set_of
from workbench.search.heat import heat_image


def heat(project, probe, box):
    made = heat_image(vector_set_of(project), project.items.order_by("name")[0], probe, np.array(box))
    return np.asarray(Image.open(io.BytesIO(made))).astype(int)


def add_photo(project, folder, picture):
    folder.mkdir()
    picture.save(folder / "one.png")
    ingest(project, folder)


def test_the_heat_lies_on_the_patch_that_fits_within_the_window_that_won(project, tmp_path):
    picture = noise(0, (16, 8)).resize((200, 100)).convert("L").convert("RGB")
    add_photo(project, tmp_path / "photos", picture)
    encoder = encoder_of(vector_set_of(project))
    patches = encoder.encode_patches(encoder.pixels(picture.crop((100, 25, 200, 75))))

    shown = heat(project, patches[0, 3] - patches[3, 0], (0.5, 0.25, 0.5, 0.5))
    yellow = shown[..., 1] - shown[..., 2]
    down, across = np.unravel_index(yellow.argmax(), yellow.shape)
    assert shown.shape == (320, 640, 3)
    assert (80 <= down < 160, across >= 480) == (True, True)
    assert np.ptp(shown[:, :310], axis=-1).max() < 4


def test_wider_context_shows_the_surroundings_with_the_chip_framed(project, tmp_path):
    ingest(project, write_raster(tmp_path / "scenes/one.tif", terrain(3, 512, 512)).parent)
    shown = heat(project, np.ones(32) / 32**0.5, CONTEXT.boxes[0])
    assert shown[160, 160:480].min() > 230


@pytest.mark.parametrize("size", [(1, 1), (3000, 2)])
def test_any_shape_of_image_has_a_heat_map_but_not_any_box(size, project, tmp_path):
    add_photo(project, tmp_path / "photos", noise(0, size))
    for box in (WHOLE, (0.5, 0.5, 0.5, 0.5)):
        assert heat(project, np.ones(32), box).shape[1] == 640

    with pytest.raises(InputError, match="box"):
        heat(project, np.ones(32), (0, 0, 1e9, 1e9))
