"""The layout of a Sentinel-2 product, and its metadata file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from math import isfinite
from posixpath import basename, dirname
from xml.etree import ElementTree

from retrieval.wording import _

METADATA_FILE = re.compile(r"MTD_MSIL(?:1C|2A)(?: \(\d+\))?\.xml", re.I)
INNER_FOLDER = re.compile(r"(?:^|/)(?:(?:GRANULE|DATASTRIP|AUX_DATA|HTML)(?:/.*)?|R[126]0m)$")
IMAGE = re.compile(r"(?:^|/)GRANULE/[^/]+/IMG_DATA/")
MASK_OR_PREVIEW = re.compile(r"MSK_\w+\.jp2|T\d\d[A-Z]{3}_\w+_PVI\.(?:jp2|tif)|S2\w+-ql\.jpg")
BAND_IDS = ("B01", "B02", "B03", "B04", "B05", "B06", "B07", "B08", "B8A", "B09", "B10", "B11", "B12")


@dataclass(frozen=True)
class Metadata:
    level: str
    start: str
    images: str  # the names of the files that it describes
    scaling: dict[str, tuple[float, float]]
    properties: dict[str, str | float]


def product_folder(path: str) -> str:
    """The file's folder, or the product's if it lies in one of the folders that a product is spread over."""
    return INNER_FOLDER.sub("", dirname(path))


def without_by_products(paths: Iterable[str]) -> list[str]:
    """Of one product folder's files, those that are not its masks, previews and web page."""
    kept = [path for path in paths if not MASK_OR_PREVIEW.fullmatch(basename(path))]
    if not any(map(IMAGE.search, kept)):
        return kept
    return [path for path in kept if IMAGE.search(path) or dirname(path) == product_folder(path)]


def read_metadata(data: bytes) -> Metadata:
    """Reflectance is (value + offset) / quantification. Products from before 2022 have no offset."""
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(error) from error

    surface = root.findtext(".//BOA_QUANTIFICATION_VALUE") or root.findtext(".//L2A_BOA_QUANTIFICATION_VALUE")
    quantification = _number(surface or root.findtext(".//QUANTIFICATION_VALUE"))
    if quantification < 1:
        raise ValueError(_("its quantification value is below 1"))

    listed = root.iter("BOA_ADD_OFFSET" if surface else "RADIO_ADD_OFFSET")
    offsets = {offset.get("band_id"): _number(offset.text) for offset in listed}
    scaling = {
        band: (1 / quantification, offsets.get(str(number), 0) / quantification) for number, band in enumerate(BAND_IDS)
    }

    properties: dict[str, str | float] = {}
    if platform := root.findtext(".//SPACECRAFT_NAME"):
        properties["platform"] = platform.strip().lower()
    if cloud := root.findtext(".//Cloud_Coverage_Assessment"):
        properties["eo:cloud_cover"] = _number(cloud)

    start = root.findtext(".//PRODUCT_START_TIME", "").strip()
    images = " ".join(image.text or "" for image in root.iter("IMAGE_FILE"))
    return Metadata("2A" if surface else "1C", start, images, scaling, properties)


def _number(text: str | None) -> float:
    if not isfinite(number := float(text or "nan")):
        raise ValueError(_("a number is missing"))
    return number
