"""Shows where in a picture it fits a probe."""

import numpy as np
from PIL import Image, ImageOps

from retrieval.encoders import Encoder
from retrieval.imagery.tiling import Window

LEAST_RANGE = 0.1  # of cosines: a picture that fits alike everywhere is warm all over, and shows no false peak
COLD_BRIGHTNESS = 0.6
COLOURS = ("#7a1fa2", "#ff3d00", "#fff200")  # from warm to hot
COLOUR_SHARE = 0.45


def patch_fits(encoder: Encoder, picture: Image.Image, probe: np.ndarray) -> np.ndarray:
    """The cosine of each patch, on a grid over the part of the picture that the model sees."""
    return encoder.encode_patches(encoder.pixels(picture)) @ probe


def heat_of(fits: np.ndarray) -> np.ndarray:
    """1 for the best patch, and down to 0 for a middling one."""
    return np.clip(1 - (fits.max() - fits) / max(fits.max() - np.median(fits), LEAST_RANGE), 0, 1)


def with_heat(picture: Image.Image, heat: np.ndarray, over: Window) -> Image.Image:
    """What is cold goes dark and grey, so that the map reads on any imagery, and without its colours too."""
    grid = Image.fromarray(np.round(255 * heat).astype(np.uint8))
    levels = Image.new("L", picture.size)
    levels.paste(grid.resize((over.width, over.height), Image.Resampling.BICUBIC), (over.x, over.y))

    cold = picture.convert("L").point(lambda level: level * COLD_BRIGHTNESS).convert("RGB")
    colours = ImageOps.colorize(levels, black=COLOURS[0], mid=COLOURS[1], white=COLOURS[2])
    hot = Image.blend(picture, colours, COLOUR_SHARE)
    return Image.composite(hot, cold, levels.point(lambda level: min(255, 2 * level)))
