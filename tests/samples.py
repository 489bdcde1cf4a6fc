"""Synthetic files and vectors for tests."""

import io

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
