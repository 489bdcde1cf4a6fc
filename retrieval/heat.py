"""Shows where in a picture it fits a probe."""

import numpy as np
from PIL import Image, ImageOps

from retrieval.imagery.tiling import Window
from retrieval.scoring import standing
from retrieval.vectors import normalise

USUAL_SHARE = 0.9  # short of 1, so that something is left of an example in an archive of near copies
HOT_STANDING, LEAST_STRENGTH = 2, 0.35
LEAST_RANGE = 0.1  # of cosines: a picture that fits alike everywhere is warm all over, and shows no false peak
COLD_BRIGHTNESS = 0.6
COLOURS = ("#7a1fa2", "#ff3d00", "#fff200")  # from warm to hot
COLOUR_SHARE = 0.45


def heat_of(patches: np.ndarray, probe: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """For each patch's vector, from 0 for a middling one to 1 for the best, if that stands out from the archive."""
    # Most of an example image's vector is what all the archive has, and that would light up any ground.
    usual = normalise(sample.mean(axis=0))
    distinct = normalise(probe - USUAL_SHARE * (probe @ usual) * usual)

    fits = patches @ distinct
    within = 1 - (fits.max() - fits) / max(fits.max() - np.median(fits), LEAST_RANGE)
    strength = standing(patches, distinct, sample).max() / HOT_STANDING
    return np.clip(within, 0, 1) * np.clip(strength, LEAST_STRENGTH, 1)


def with_heat(picture: Image.Image, heat: np.ndarray, over: Window) -> Image.Image:
    """What is cold goes dark and grey, so that the map reads on any imagery, and without its colours too."""
    grid = Image.fromarray(np.round(255 * heat).astype(np.uint8))
    levels = Image.new("L", picture.size)
    levels.paste(grid.resize((over.width, over.height), Image.Resampling.BICUBIC), (over.x, over.y))

    cold = picture.convert("L").point(lambda level: level * COLD_BRIGHTNESS).convert("RGB")
    colours = ImageOps.colorize(levels, black=COLOURS[0], mid=COLOURS[1], white=COLOURS[2])
    hot = Image.blend(picture, colours, COLOUR_SHARE)
    return Image.composite(hot, cold, levels.point(lambda level: min(255, 2 * level)))
