"""Why this result: an item's image under a heat map of where it fits a probe."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from PIL import Image, ImageDraw

from retrieval.heat import heat_of, with_heat
from retrieval.imagery.pictures import as_jpeg
from retrieval.imagery.tiling import Window
from retrieval.scales import WHOLE, Box, known_box
from workbench.catalog.images import THUMBNAIL_SIDE
from workbench.catalog.models import Item, VectorSet
from workbench.catalog.vector_sets import encoder_of
from workbench.scales.pictures import pictures_at
from workbench.search.indexes import index_of


def heat_image(vector_set: VectorSet, item: Item, probe: np.ndarray, box: Sequence[float] = WHOLE) -> bytes:
    """A JPEG. `box` is the view that won. If that is the wider context, all of it is shown, with the chip framed."""
    won, encoder = known_box(box), encoder_of(vector_set)
    (judged,) = pictures_at(item, [won], side=encoder.decode_side)
    heat = heat_of(encoder.encode_patches(encoder.pixels(judged)), probe, index_of(vector_set).sample())

    (picture,) = pictures_at(item, [WHOLE if won.is_inside else won], side=THUMBNAIL_SIDE)
    zoom = THUMBNAIL_SIDE / max(picture.size)
    picture = picture.resize((ceil(zoom * picture.width), ceil(zoom * picture.height)))
    everything = Window(0, 0, *picture.size)
    view = won.window(everything) if won.is_inside else everything

    left, top, right, bottom = encoder.seen_part(judged.size)
    seen = Box(left / judged.width, top / judged.height, (right - left) / judged.width, (bottom - top) / judged.height)
    picture = with_heat(picture, heat, seen.window(view))
    if not won.is_inside:
        _frame(picture, Box(-won.left / won.width, -won.top / won.height, 1 / won.width, 1 / won.height))
    return as_jpeg(picture, side=THUMBNAIL_SIDE)


def _frame(picture: Image.Image, box: Box) -> None:
    x, y, width, height = box.window(Window(0, 0, *picture.size))
    ImageDraw.Draw(picture).rectangle((x, y, x + width, y + height), outline="white", width=2)
