"""A pair under a heat map of its change."""

from math import isqrt

import numpy as np

from retrieval.change.grids import HALF_SURE, distances, pooled
from retrieval.change.vectors import joined
from retrieval.heat import with_heat
from retrieval.imagery.pictures import as_jpeg
from retrieval.imagery.tiling import Window
from workbench.catalog.images import as_pair, picture_of
from workbench.catalog.models import Item
from workbench.catalog.thumbnails import THUMBNAIL_SIDE
from workbench.catalog.vector_sets import encoder_of, vector_set_of

HOT = 2 * HALF_SURE  # the distance at which a patch is fully hot, unless some differ more


def change_image(item: Item, *, probe: np.ndarray | None = None, side: str = "") -> bytes:
    """A JPEG. With a `probe`, a patch is hot only as far as its change is the one that is sought."""
    encoder = encoder_of(vector_set_of(item.project))
    pictures = [picture_of(one, side=THUMBNAIL_SIDE) for one in item.sides]
    pixels = np.stack([encoder.pixels(picture) for picture in pictures])
    tokens = encoder.encode_with_tokens(pixels)[1]

    across = isqrt(tokens.shape[1])
    before, after = pooled(tokens, pixels, across)
    apart = distances(before, after)
    # What differs all over, as light and season do, stays cold.
    floor = min(float(np.quantile(apart, 0.25)), HALF_SURE)
    heat = np.clip((apart - floor) / (max(apart.max(), HOT) - floor), 0, 1)
    if probe is not None and probe[:-1].any():
        fits = joined(before, after, np.zeros(len(apart))) @ probe
        heat *= (fits - fits.min()) / max(np.ptp(fits), 1e-6)

    shown = []
    for picture in pictures:
        left, top, right, bottom = map(round, encoder.seen_part(picture.size))
        shown.append(with_heat(picture, heat.reshape(across, across), Window(left, top, right - left, bottom - top)))
    return as_jpeg(shown[side == "after"], side=THUMBNAIL_SIDE) if side else as_pair(item, *shown)
