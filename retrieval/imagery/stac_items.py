"""Chooses the assets of a STAC item that make its scene, and reads what the item says of them."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC
from math import isfinite
from typing import Any

import pystac
import shapely
from shapely.geometry import shape

from retrieval.errors import InputError
from retrieval.imagery.clouds import CloudMask, known_mask
from retrieval.imagery.descriptions import TRUE_COLOUR, Description, Layer
from retrieval.imagery.entries import READABLE_SUFFIXES, storable
from retrieval.imagery.files import suffix_of
from retrieval.imagery.places import as_geojson, is_on_earth
from retrieval.wording import _

Resolve = Callable[[str], str]  # an href's path or address. It raises for one that may not or cannot be read

NOT_THE_SCENE = {"thumbnail", "overview", "preview", "rendered_preview", "metadata", "graphic", "labels"}
MASK_ROLES = {"cloud", "cloud-mask", "cloud-shadow", "data-mask", "water-mask", "snow-ice", "saturation"}
SENTINEL_BANDS = {"B02": "BLUE", "B03": "GREEN", "B04": "RED", "B08": "NIR"}
RESOLUTION = re.compile(r"[_-]\d+M$")
CLOUD = re.compile(r"(?:opaque[ _-]|thick[ _-])?clouds?(?:[ _-]?mask(?:[ _-]raster)?|[ _-](?:medium|high)\w*)?", re.I)
BOOKKEEPING = {"datetime", "start_datetime", "end_datetime", "created", "updated", "published", "expires"}
MAX_PROPERTIES, MAX_TEXT, MAX_BANDS = 100, 200, 2000


def describe_item(item: pystac.Item, resolve: Resolve) -> tuple[Description, list[str]]:
    """Also the causes for which its cloud mask is not used."""
    images = {key: asset for key, asset in item.assets.items() if _is_image(asset)}
    masks = {key: mask for key, asset in images.items() if (mask := _cloud_mask(key, asset))}
    wanted = {
        key: asset
        for key, asset in images.items()
        if key not in masks and not (NOT_THE_SCENE | MASK_ROLES) & _tags(key, asset)
    }

    layers = _first_readable(_choices(wanted, item), resolve)
    usable, refusals = _resolved(list(masks.values()), resolve)
    description = Description(
        layers=layers,
        sensor=_text(item.collection_id or item.properties.get("constellation") or item.properties.get("platform")),
        time=_time(item),
        properties=_properties(item),
        footprint=_footprint(item),
        mask=usable[0] if usable else None,
    )
    return description, [] if usable else refusals[:1]


def _choices(assets: Mapping[str, pystac.Asset], item: pystac.Item) -> Iterator[list[Layer]]:
    """The best first: an asset for each band, which gives infrared too, then the visual one, then any other."""
    layers = {key: _layers(asset, item) for key, asset in assets.items()}
    finest_first = sorted(assets, key=lambda key: _number(assets[key].extra_fields.get("gsd")) or 0)

    bands: dict[str, Layer] = {}
    for key in finest_first:
        if len(layers[key]) == 1 and "visual" not in _tags(key, assets[key]):
            own = RESOLUTION.sub("", _text(key).upper())
            name = layers[key][0].name or SENTINEL_BANDS.get(own, own)
            bands.setdefault(name, replace(layers[key][0], name=name))
    if "NIR" not in bands and "NIR08" in bands:  # Landsat's
        bands["NIR"] = replace(bands.pop("NIR08"), name="NIR")

    has_bands = len({bands[colour].path for colour in TRUE_COLOUR if colour in bands}) == len(TRUE_COLOUR)
    if has_bands:
        yield list(bands.values())
    for key in sorted(finest_first, key=lambda key: ("visual" not in _tags(key, assets[key]), -len(layers[key]))):
        if not has_bands or len(layers[key]) > 1 or "visual" in _tags(key, assets[key]):
            yield layers[key]


def _first_readable(choices: Iterator[list[Layer]], resolve: Resolve) -> tuple[Layer, ...]:
    causes = []
    for layers in choices:
        needed = [layer for layer in layers if layer.name in TRUE_COLOUR] or layers
        if not (refusals := _resolved(needed, resolve)[1]):
            return tuple(_resolved(layers, resolve)[0])
        causes += refusals
    raise InputError(causes[0] if causes else _("The item has no GeoTIFF, JPEG 2000, JPEG or PNG asset but previews."))


def _resolved(files: list[Any], resolve: Resolve) -> tuple[list[Any], list[str]]:
    """The layers or masks that can be read, with paths for their hrefs, and the causes for the rest."""
    usable, refusals = [], []
    for file in files:
        try:
            usable.append(replace(file, path=resolve(file.path)))
        except InputError as error:
            refusals.append(str(error))
    return usable, refusals


def _layers(asset: pystac.Asset, item: pystac.Item) -> list[Layer]:
    layers = []
    for band in _bands(asset):
        facts = ChainMap(band, asset.extra_fields, item.properties)
        name = _text(band.get("common_name") or facts.get("eo:common_name") or band.get("name")).upper()
        scale, offset = (_factor(band.get(part, facts.get(f"raster:{part}"))) for part in ("scale", "offset"))
        nodata = None if facts.get("nodata") is None else repr(float(facts["nodata"]))
        layers.append(Layer(asset.href, SENTINEL_BANDS.get(name, name), scale or None, offset, nodata))
    return layers


def _bands(asset: pystac.Asset) -> list[dict[str, Any]]:
    """STAC 1.1 has one list of bands, and 1.0 one for each extension."""
    lists = [asset.extra_fields.get(name) or [] for name in ("eo:bands", "raster:bands", "bands")]
    if max(map(len, lists)) > MAX_BANDS:
        raise InputError(_("An asset has more than %(most)s bands.", most=MAX_BANDS))
    return [
        {key: value for bands in lists if index < len(bands) for key, value in bands[index].items()}
        for index in range(max(1, *map(len, lists)))
    ]


def _cloud_mask(key: str, asset: pystac.Asset) -> CloudMask | None:
    if known := known_mask(RESOLUTION.sub("", key.upper()), asset.href):
        return known
    if not (CLOUD.fullmatch(key) or {"cloud", "cloud-mask"} & _tags(key, asset)):
        return None

    facts = {**asset.extra_fields, **_bands(asset)[0]}
    classes, flags = (
        [one for one in facts.get(f"classification:{kind}", ()) if CLOUD.fullmatch(one.get("name", ""))]
        for kind in ("classes", "bitfields")
    )
    if classes:
        return CloudMask(asset.href, classes=tuple(int(one["value"]) for one in classes))
    return CloudMask(asset.href, bits=1 << min(int(flags[0]["offset"]), 31)) if flags else CloudMask(asset.href)


def _is_image(asset: pystac.Asset) -> bool:
    return suffix_of(asset.href) in READABLE_SUFFIXES or "tiff" in (asset.media_type or "")


def _tags(key: str, asset: pystac.Asset) -> set[str]:
    return {key.lower(), *(asset.roles or ())}


def _time(item: pystac.Item) -> str:
    """An item that covers a period counts from its start."""
    when = item.datetime or pystac.utils.str_to_datetime(item.properties["start_datetime"])
    return (when if when.tzinfo else when.replace(tzinfo=UTC)).astimezone(UTC).isoformat()


def _properties(item: pystac.Item) -> dict[str, str | float]:
    found: dict[str, str | float] = {}
    for name, value in {"collection": item.collection_id, **item.properties}.items():
        if isinstance(value, list) and all(isinstance(part, str) for part in value):
            value = ", ".join(value)
        if isinstance(value, bool):
            value = str(value).lower()

        kept = _text(value) if isinstance(value, str) else _number(value)
        if name not in BOOKKEEPING and kept not in (None, "") and len(found) < MAX_PROPERTIES:
            found[_text(name)] = kept
    return found


def _footprint(item: pystac.Item) -> dict[str, Any] | None:
    geometry = shapely.force_2d(shape(item.geometry)) if item.geometry else None
    return as_geojson(geometry) if geometry and is_on_earth(geometry) else None


def _factor(value: Any) -> float | None:
    """A scale or an offset. One that is no number is refused, since leaving it out would change every value."""
    if value is not None and not isfinite(float(value)):
        raise ValueError(_("a band's scale or offset is %(value)s", value=value))
    return None if value is None else float(value)


def _number(value: Any) -> Any:
    return value if isinstance(value, int | float) and isfinite(value) else None


def _text(value: Any) -> str:
    return storable(str(value or "")[:MAX_TEXT])
