"""The pictures of an item at other scales."""

from collections.abc import Sequence

from PIL import Image

from retrieval.scales import Box
from workbench.catalog.images import picture_of
from workbench.catalog.models import Item


def pictures_at(item: Item, boxes: Sequence[Box], *, side: int) -> list[Image.Image]:
    """Each with `side` pixels across, where the scene has as many. Boxes inside the chip share one read of it."""
    if all(box.is_inside for box in boxes):
        whole = picture_of(item, side=round(side / min(box.width for box in boxes)))
        return [box.crop(whole) for box in boxes]
    return [picture_of(item, box.window(item.chip.window), side) for box in boxes]
