"""Synthetic files and vectors for tests."""

import io
import json
from zipfile import ZipFile

import numpy as np
import rasterio
from PIL import Image
from rasterio.enums import ColorInterp
from rasterio.transform import from_origin

from retrieval.vectors import normalise


def noise(seed, size=(24, 24)):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), dtype=np.uint8))


def encoded(image, format="PNG", **options):
    out = io.BytesIO()
    image.save(out, format, **options)
    return out.getvalue()


def write_images(folder, names, *, first_seed=0):
    for seed, name in enumerate(names, start=first_seed):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        noise(seed).save(folder / name)
    return folder


def clusters(count, *, kinds=5, dimensions=32, spread=0.12, seed=0):
    """Unit vectors around a few centres, and the kind of each."""
    dice = np.random.default_rng(seed)
    centres, kind = normalise(dice.normal(size=(kinds, dimensions))), np.arange(count) % kinds
    return normalise(centres[kind] + dice.normal(0, spread, (count, dimensions))), kind


def clustered_archive(folder, count, model):
    """Images named `kind-number.png`, and an .npz of vectors in which each kind is a cluster."""
    vectors, kinds = clusters(count)
    names = [f"{kind}-{number}.png" for number, kind in enumerate(kinds)]
    write_images(folder / "images", names)
    np.savez(folder / "vectors.npz", files=names, vectors=vectors, model=str(model))
    return folder / "images", folder / "vectors.npz"


def write_raster(path, values, *, crs="EPSG:32632", pixel=10, corner=(500_000, 5_000_000), meanings=(), **profile):
    """`values` has the shape (bands, height, width)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    count, height, width = values.shape
    place = {"crs": crs, "transform": from_origin(*corner, pixel, pixel)} if crs else {}
    with rasterio.open(
        path, "w", width=width, height=height, count=count, dtype=values.dtype, **place, **profile
    ) as out:
        if meanings:
            out.colorinterp = [ColorInterp[meaning] for meaning in meanings]
        out.write(values)
    return path


def terrain(bands, height, width, seed=0):
    return np.random.default_rng(seed).integers(500, 3000, (bands, height, width), dtype=np.uint16)


GREEN, RED = (40, 120, 50), (200, 60, 50)


def ground(seed, side=64, *, house=None):
    """Rough green, with a red square at the corner `house`, given as shares of the side."""
    cells = np.random.default_rng(seed).integers(-25, 25, (side // 8, side // 8, 3)) + GREEN
    image = Image.fromarray(cells.astype(np.uint8)).resize((side, side), Image.Resampling.BILINEAR)
    if house:
        left, top = (round(share * side) for share in house)
        image.paste(RED, (left, top, left + side // 2, top + side // 2))
    return image


def write_pairs(folder, count, *, sides=("A", "B"), first_seed=0):
    """A house comes in three pairs of four, each at another corner. Returns the captions."""
    places = {(0, 0): "top left", (0.5, 0): "top right", (0, 0.5): "bottom left", None: None}
    captions = {}
    for number in range(first_seed, first_seed + count):
        house, words = list(places.items())[number % len(places)]
        for side, image in zip(sides, (ground(number), ground(number, house=house)), strict=True):
            (folder / side).mkdir(parents=True, exist_ok=True)
            image.save(folder / side / f"{number}.png")
        captions[f"{number}.png"] = f"a house appears at the {words}" if house else "the two scenes seem identical"
    return captions


def write_scene(path, image, **place):
    return write_raster(path, np.moveaxis(np.asarray(image), -1, 0), **place)


def exported_labels(zipped):
    """From a download, given by its path or as a file."""
    return [json.loads(line) for line in ZipFile(zipped).read("labels.jsonl").splitlines()]
