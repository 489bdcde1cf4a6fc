"""Finds a raster's near-infrared band, and paints NDVI from it."""

import re
from typing import NamedTuple

import numpy as np
from PIL import Image

from retrieval.imagery.products import Product
from retrieval.imagery.rasters import Raster
from retrieval.imagery.rendering import true_colour
from retrieval.imagery.tiling import Window
from retrieval.imagery.warping import Painter


class Infrared(NamedTuple):
    """The bands of false colour, in the order in which they are shown as red, green and blue."""

    near: str
    red: str
    green: str


NEAR = re.compile(r"nir(?:0?[18])?|near[ _-]?(?:infra[ -]?red|ir)(?: 1)?|近红外")
# Band numbers mean what their satellite says. A row holds if a file has all of its first names and none of its second.
NUMBERINGS: tuple[tuple[set[str], set[str], Infrared], ...] = (
    ({"b8a"}, set(), Infrared("b8", "b4", "b3")),  # Sentinel-2
    ({"b12"}, set(), Infrared("b8", "b4", "b3")),
    ({"b8a"}, set(), Infrared("b8a", "b4", "b3")),  # its 20 m folder has no band 8
    ({"b8"}, {"b1", "b5"}, Infrared("b8", "b4", "b3")),
    ({"b10"}, set(), Infrared("b5", "b4", "b3")),  # Landsat 8 and 9
    ({"sr_b6"}, set(), Infrared("b5", "b4", "b3")),
    ({"b2"}, {"b1", "b8", "b05"}, Infrared("b5", "b4", "b3")),
    ({"b1", "b5", "b7"}, {"b6"}, Infrared("b4", "b3", "b2")),  # Landsat 4 to 7
)
# Where a file names nothing: near-infrared by the number of bands, and the bands that are shown as red and green.
LAYOUTS = {
    (4, "1", "2"): "4",  # NAIP
    (4, "3", "2"): "4",  # most satellites with four bands
    (6, "3", "2"): "4",  # Landsat 4 to 8, less the coastal and thermal bands
    **{(count, "4", "3"): "5" for count in (7, 11)},  # Landsat 8 and 9
    **{(count, "4", "3"): "8" for count in (12, 13)},  # Sentinel-2
}
VIVID, LEAST_VIVID_SHARE = 1.5, 0.05  # green against both red and blue; of a scene
# One scale for every image. static/css/looks.css has its legend.
NDVI_COLOURS = {-0.2: (60, 64, 78), 0.0: (140, 98, 57), 0.2: (235, 222, 160), 0.5: (110, 180, 80), 0.9: (0, 70, 35)}


def infrared_of(raster: Raster, shown: tuple[str, ...]) -> Infrared | None:
    """`shown` are the bands of its true colour. None where the file has no such band, or it would be a guess."""
    if len(raster.bands) < 3:
        return None

    labels = list(raster.bands) if raster.product else raster.descriptions
    names: dict[str, str] = {}
    for said in (raster.meanings, map(str.lower, labels), map(_plain, labels)):
        names.update(zip(said, raster.bands, strict=False))

    if raster.product:
        return _by_word(raster, names) or _first_held(_product_numbering(raster.product), names)
    return _by_word(raster, names) or _first_held(_numberings(set(names)), names) or _by_layout(raster, shown)


def ndvi_painter(raster: Raster, bands: Infrared) -> Painter:
    def paint(window: Window, step: int) -> Image.Image:
        values = raster.read(window, bands[:2], step)
        # Corrected reflectance dips below zero over water, which would turn the ratio's sign.
        near, red = np.maximum(values.filled(0), 0)
        ndvi = np.divide(near - red, near + red, out=np.zeros_like(near), where=near + red > 0)

        channels = [np.interp(ndvi, list(NDVI_COLOURS), ramp) for ramp in zip(*NDVI_COLOURS.values(), strict=True)]
        pixels = np.dstack([*channels, np.full(ndvi.shape, 255)]).round().astype(np.uint8)
        pixels[np.ma.getmaskarray(values)[0]] = 0
        return Image.fromarray(pixels)

    return paint


def _plain(label: str) -> str:
    """`SR_B04` is `b4`."""
    return re.sub(r"^(?:sr_)?b0?(?=\d)", "b", label.lower())


def _by_word(raster: Raster, names: dict[str, str]) -> Infrared | None:
    near = next((names[name] for name in sorted(names) if NEAR.fullmatch(name)), None)
    if not near:
        return None

    red, green = true_colour(raster)[:2]
    found = Infrared(near, names.get("red", red), names.get("green", green))
    return found if len(set(found)) == len(found) else None


def _product_numbering(product: Product) -> list[Infrared]:
    """Every Landsat keeps near-infrared in the band after red. Other products are numbered as Sentinel-2 is."""
    red, green = map(_plain, product.true_colour[:2])
    nears = [{"b3": "b4", "b4": "b5"}.get(red, "")] if product.sensor.startswith("Landsat") else ["b8", "b8a"]
    return [Infrared(near, red, green) for near in nears]


def _numberings(names: set[str]) -> list[Infrared]:
    return [bands for needed, barred, bands in NUMBERINGS if needed <= names and not barred & names]


def _first_held(choices: list[Infrared], names: dict[str, str]) -> Infrared | None:
    return next((Infrared(*(names[name] for name in bands)) for bands in choices if set(bands) <= set(names)), None)


def _by_layout(raster: Raster, shown: tuple[str, ...]) -> Infrared | None:
    near = LAYOUTS.get((len(raster.bands), *shown[:2])) if len(shown) == 3 else None
    if not near:
        return None

    position = int(near) - 1
    is_mask = raster.meanings[position] == "alpha" and not raster.false_alpha
    description = "".join(raster.descriptions[position : position + 1])
    is_named_otherwise = description and not re.search(rf"(?<!\d)0?{near}$", description)
    if is_mask or is_named_otherwise or (raster.is_8_bit and _is_dark_on_plants(raster, near, shown)):
        return None
    return Infrared(near, shown[0], shown[1])


def _is_dark_on_plants(raster: Raster, band: str, shown: tuple[str, ...]) -> bool:
    """Plants are bright in near-infrared. A composite that is laid out as NAIP is gives itself away there."""
    values, red, green, blue = raster.sample([band, *shown]).filled(0)
    vivid = green > VIVID * np.maximum(red, blue)
    return bool(vivid.mean() >= LEAST_VIVID_SHARE and np.median(values[vivid] - red[vivid]) < 0)
