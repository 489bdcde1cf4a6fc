"""Samples' footprints, as the formats want them."""

from collections.abc import Sequence

import numpy as np
import orjson
import shapely

from labeling.formats.samples import Sample

DECIMALS = 7  # about a centimetre


def shapes_of(samples: Sequence[Sample]) -> np.ndarray:
    """None where a sample has no place."""
    texts = [sample.footprint and orjson.dumps(sample.footprint) for sample in samples]
    return shapely.from_geojson(np.array(texts, dtype=object))


def centres_of(samples: Sequence[Sample]) -> list[list[float | None]]:
    """Longitude and latitude."""
    centres = shapely.centroid(shapes_of(samples))
    degrees = np.column_stack([shapely.get_x(centres), shapely.get_y(centres)]).round(DECIMALS)
    return np.where(np.isnan(degrees), None, degrees).tolist()  # type: ignore[call-overload]
