"""Which values of a product's quality band mean cloud."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class CloudMask:
    """A pixel is cloud if it holds one of `classes`, or else has one of `bits` set. By default, any but zero is."""

    path: str
    bits: int = -1
    classes: tuple[int, ...] = ()

    def marks(self, values: np.ndarray) -> np.ndarray:
        return np.isin(values, self.classes) if self.classes else values.astype(np.int64) & self.bits != 0


def known_mask(band: str, path: str) -> CloudMask | None:
    """Shadow and thin cirrus do not count, since the ground shows through them."""
    masks = {
        "BQA": CloudMask(path, bits=1 << 4),  # Landsat collection 1
        "QA_PIXEL": CloudMask(path, bits=1 << 3),  # collection 2
        "SCL": CloudMask(path, classes=(8, 9)),  # Sentinel-2: medium and high probability
    }
    return masks.get(band)
