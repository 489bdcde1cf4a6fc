"""A raster's chip as the encoder and people see it, and whether there is anything to judge in it."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from PIL import Image

from retrieval.imagery.fields import OUTLINED_SIDE, inside, outlined
from retrieval.imagery.rasters import Raster
from retrieval.imagery.rendering import LEAST_DATA, Rendering, render
from retrieval.imagery.tiling import Cut


@dataclass(frozen=True)
class Look:
    image: Image.Image
    is_empty: bool


def look_at(raster: Raster, cut: Cut, rendering: Rendering) -> Look:
    """An outlined chip is judged by its field, and not by what lies around it."""
    if cut.polygon is None or raster.grid is None:
        return Look(*render(raster, cut.window, rendering))

    step = ceil(max(cut.window.width, cut.window.height) / OUTLINED_SIDE)
    image, _ = render(raster, cut.window, rendering, step)
    field = raster.grid.in_pixels(cut.polygon)
    has_data = np.asarray(image).any(axis=2)[np.asarray(inside(image.size, cut.window, field))]
    return Look(outlined(image, cut.window, field), bool(has_data.sum() <= LEAST_DATA * has_data.size))
