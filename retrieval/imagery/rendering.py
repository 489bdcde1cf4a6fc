"""Turns a raster's values into colours."""

import contextlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np
from PIL import Image

from retrieval.errors import InputError
from retrieval.imagery.rasters import Raster
from retrieval.imagery.tiling import Window

COLOURS = ("red", "green", "blue")
STRETCH_GAMMA = 0.75
MOST_ABOVE_MEDIAN = 5  # the white point, in spans from black to the median: clouds must not darken the land
MOST_REFLECTANCE = 2
LEAST_DATA = 0.05  # a window with a smaller share of data is empty


@dataclass(frozen=True)
class Rendering:
    """One band as grey or through its palette, or three as red, green and blue. Each runs from `low` to `high`."""

    bands: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    gamma: float = 1.0

    def __str__(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    @classmethod
    def parse(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(tuple(fields["bands"]), tuple(fields["low"]), tuple(fields["high"]), fields["gamma"])


def render(raster: Raster, window: Window, rendering: Rendering, step: int = 1) -> tuple[Image.Image, bool]:
    """The window, with no-data in black, and whether it is empty."""
    values = raster.read(window, rendering.bands, step)
    return coloured(raster, values, rendering), is_empty(raster, values)


def coloured(raster: Raster, values: np.ma.MaskedArray, rendering: Rendering) -> Image.Image:
    if raster.palette is not None:
        pixels = raster.palette.take(values.filled(0)[0].astype(int), axis=0, mode="clip")
    else:
        low, high = np.array(rendering.low, np.float32), np.array(rendering.high, np.float32)
        shares = np.clip((np.moveaxis(values.filled(0), 0, -1) - low) / (high - low), 0, 1)
        pixels = np.round(255 * shares**rendering.gamma).astype(np.uint8).repeat(3 // len(low), axis=-1)

    pixels[np.ma.getmaskarray(values)[0]] = 0
    return Image.fromarray(pixels)


def is_empty(raster: Raster, values: np.ma.MaskedArray) -> bool:
    if not values.size or 1 - np.ma.getmaskarray(values)[0].mean() < LEAST_DATA:
        return True
    return raster.palette is None and not values.filled(0).any()


def sensor_of(raster: Raster) -> str:
    """A name under which scenes share one rendering: the product's, or else all that the file shows of its make."""
    dataset, count = raster.dataset, len(raster.bands)
    first = raster.bands[true_colour(raster)[0]]
    traits = ["scaled"] if (first.scale, first.offset) != (1, 0) else []
    if raster.product and raster.product.sensor:
        return ", ".join([raster.product.sensor, f"{count} bands", *traits])

    layout = "palette" if raster.palette is not None else f"bands {' '.join(true_colour(raster))} of {count}"
    if not _is_ready_to_show(raster) and raster.grid:
        traits.append(f"pixels of {float(f'{raster.grid.pixel_size:.2g}'):g}")
    if raster.is_min_white:
        traits.append("min-is-white")
    if dataset.dtypes[0].startswith("float"):
        # Floats hold reflectances or raw counts, and no stretch suits both.
        values = np.abs(raster.sample(true_colour(raster)).compressed())
        traits.append("large values" if values.size and np.median(values) > MOST_REFLECTANCE else "values near 0 to 1")
    return ", ".join([dataset.dtypes[0], layout.lower(), *traits])


def true_colour(raster: Raster) -> tuple[str, ...]:
    """From what the file says, or else from the usual order for its number of bands."""
    if raster.product:
        return raster.product.true_colour

    described = raster.descriptions
    for names, wanted in ((described, COLOURS), (described, ("b04", "b03", "b02")), (raster.meanings, COLOURS)):
        if set(wanted) <= set(names):
            return tuple(str(names.index(name) + 1) for name in wanted)

    count = len(raster.bands)
    if count < 3:
        return ("1",)
    if count in (12, 13):  # Sentinel-2
        return ("4", "3", "2")
    # Aerial cameras put red first, and satellites blue.
    return ("1", "2", "3") if count == 3 or (count == 4 and raster.is_8_bit) else ("3", "2", "1")


def suggest_rendering(rasters: Iterable[Raster], bands: Sequence[str] = ()) -> Rendering:
    """For scenes of one sensor. Each band loses its own haze, and all keep one gain, so that colours stay true."""
    others = iter(rasters)
    first = next(others)
    chosen = tuple(bands) or true_colour(first)
    if _is_ready_to_show(first) and chosen == true_colour(first):
        return Rendering(chosen, (0.0,) * len(chosen), (255.0,) * len(chosen))

    samples = [first.sample(chosen).filled(0)]
    for raster in others:
        with contextlib.suppress(InputError):  # A damaged scene spoils no other.
            samples.append(raster.sample(chosen).filled(0))

    stretch = _stretch(chosen, np.concatenate(samples, axis=1))
    return replace(stretch, low=stretch.high, high=stretch.low) if first.is_min_white else stretch


def _stretch(chosen: tuple[str, ...], values: np.ndarray) -> Rendering:
    values = values[:, values.any(axis=0)]
    if not values.size:
        return Rendering(chosen, (0.0,) * len(chosen), (1.0,) * len(chosen))

    low, median, high = np.percentile(values, [1, 50, 99], axis=1)
    span = (high - low).max()
    if usual := (median - low).max():
        span = min(span, MOST_ABOVE_MEDIAN * usual)
    if not span:  # one flat colour
        span = 2 * np.abs(low).max()
        low = np.minimum(0, 2 * low)
    return Rendering(chosen, _rounded(low), _rounded(low + span), STRETCH_GAMMA)


def _is_ready_to_show(raster: Raster) -> bool:
    is_colour = len(raster.bands) in (3, 4) and raster.is_8_bit and raster.bands[true_colour(raster)[0]].scale == 1
    return raster.palette is not None or is_colour


def _rounded(values: np.ndarray) -> tuple[float, ...]:
    return tuple(float(f"{value:.7g}") for value in values)
