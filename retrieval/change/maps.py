"""Writes scored footprints as GeoTIFF and GeoJSON."""

import json
from collections.abc import Iterable, Iterator
from math import ceil
from typing import Any

import numpy as np
import shapely
from rasterio import features
from rasterio.io import MemoryFile
from rasterio.transform import from_origin

PIXELS_ACROSS_A_CHIP, MOST_PIXELS_ACROSS = 16, 4096
POINT_DEGREES = 1e-4  # how large a photo is drawn that has only the point at which it was taken


def as_geotiff(shapes: np.ndarray, scores: np.ndarray, threshold: float) -> bytes:
    """In longitude and latitude. Band 1 has the score, and band 2 a one where it reaches the threshold.

    Where footprints overlap, the highest counts.
    """
    shapes = np.where(shapely.area(shapes) > 0, shapes, shapely.buffer(shapes, POINT_DEGREES, cap_style="square"))
    boxes, (west, south, east, north) = shapely.bounds(shapes), shapely.total_bounds(shapes)
    extents = boxes[:, 2:] - boxes[:, :2]
    chip = np.median(extents, axis=0)
    across, down = np.maximum(chip / PIXELS_ACROSS_A_CHIP, np.array([east - west, north - south]) / MOST_PIXELS_ACROSS)
    size, transform = (
        (ceil((north - south) / down), ceil((east - west) / across)),
        from_origin(west, north, across, down),
    )

    order = np.argsort(scores)
    drawn = features.rasterize(
        zip(shapes[order], scores[order].tolist(), strict=True),
        size,
        fill=np.nan,
        transform=transform,
        all_touched=bool((extents < 2 * np.array([across, down])).any()),
        dtype="float32",
    )

    layout = {"height": size[0], "width": size[1], "count": 2, "dtype": "float32", "compress": "deflate", "tiled": True}
    with MemoryFile() as memory:
        with memory.open(driver="GTiff", crs="EPSG:4326", transform=transform, nodata=np.nan, **layout) as out:
            out.write(drawn, 1)
            out.write(np.where(np.isnan(drawn), drawn, drawn >= np.float32(threshold)), 2)
            out.descriptions = "score", f"score >= {threshold:g}"
        return memory.read()


def as_geojson(shapes: np.ndarray, properties: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    yield b'{"type": "FeatureCollection", "features": ['
    for number, (shape, facts) in enumerate(zip(shapely.orient_polygons(shapes), properties, strict=True)):
        said = json.dumps(facts, ensure_ascii=False)
        feature = f'{{"type": "Feature", "geometry": {shapely.to_geojson(shape)}, "properties": {said}}}'
        yield f"{',' if number else ''}\n{feature}".encode()
    yield b"\n]}\n"
