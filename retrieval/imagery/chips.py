"""A raster's chip as the encoder and people see it, and whether there is anything to judge in it."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from PIL import Image

from retrieval.imagery.fields import OUTLINED_SIDE, inside, outlined
from retrieval.imagery.rasters import Raster
from retrieval.imagery.rendering import Rendering, coloured, is_empty
from retrieval.imagery.tiling import Cut


@dataclass(frozen=True)
class Look:
    image: Image.Image
    is_empty: bool
    is_clouded: bool


def look_at(raster: Raster, cut: Cut, rendering: Rendering, most_cloud: float = 1) -> Look:
    """An outlined chip is judged by its field, and not by what lies around it. `most_cloud` is a share of its data."""
    window, field = cut.window, raster.grid.in_pixels(cut.polygon) if raster.grid and cut.polygon else None
    step = ceil(max(window.width, window.height) / OUTLINED_SIDE) if field else 1
    values = raster.read(window, rendering.bands, step)
    image = coloured(raster, values, rendering)

    judged = np.asarray(inside(image.size, window, field)) if field else np.s_[:]
    if is_empty(raster, values[:, judged]):
        return Look(image, is_empty=True, is_clouded=False)

    cloud = raster.cloud(window, step) if most_cloud < 1 else None
    is_clouded = cloud is not None and cloud[judged][~np.ma.getmaskarray(values)[0][judged]].mean() > most_cloud
    return Look(outlined(image, window, field) if field else image, is_empty=False, is_clouded=bool(is_clouded))
