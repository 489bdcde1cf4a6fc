"""Products that come as one file for each band, such as Landsat's and Sentinel-2's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import radians, sin
from posixpath import basename, join

from retrieval.errors import InputError
from retrieval.imagery import sentinel
from retrieval.imagery.clouds import CloudMask, known_mask
from retrieval.wording import _

RASTER = r"\.(?:tiff?|jp2)"
LANDSAT = re.compile(rf"(?P<product>L[COTEM]0\d_L\w+?_(?:T[12]|RT))_(?P<band>\w+)(?:{RASTER}|(?<=MTL)\.txt)", re.I)
BY_BAND_NAME = re.compile(
    rf"(?:(?P<product>.+?)[_.-])?(?P<band>B\d\d|B8A|TCI|SCL|AOT|WVP|red|green|blue|nir)(?:_(?P<metres>\d\d)m)?"
    rf"(?P<copy> \(\d+\))?{RASTER}",
    re.I,
)
SENTINEL_TIME = re.compile(r"T\d\d[A-Z]{3}_(\d{8}T\d{6})")
METADATA = "MTL"


@dataclass(frozen=True)
class Product:
    """What the names and the metadata file of a product say."""

    sensor: str
    bands: Mapping[str, str]  # each band's file
    true_colour: tuple[str, ...]
    taken: datetime | None = None
    scaling: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # each band's scale and offset
    properties: Mapping[str, str | float] = field(default_factory=dict)

    @property
    def mask(self) -> CloudMask | None:
        return next(filter(None, map(known_mask, self.bands, self.bands.values())), None)


def group_band_files(paths: Iterable[str]) -> dict[str, list[str]]:
    """The products among the files of one folder, by name. Without red, green and blue, files stay apart."""
    groups, described = defaultdict(list), []
    for path in paths:
        if found := _match(path):
            name = (found["product"] or "bands") + (found.groupdict().get("copy") or "")
            groups[join(sentinel.product_folder(path), name)].append(path)
        elif _is_sentinel_metadata(path):
            described.append(path)

    return {
        name: parts + (described if "B04" in _bands(parts) else [])
        for name, parts in groups.items()
        # Two files for one band and pixel size are two scenes that are only named alike.
        if _true_colour(parts) and len({(_band(path), _metres(path)) for path in parts}) == len(parts)
    }


def defining_files(parts: Sequence[str]) -> list[str]:
    """The true-colour files. They make a scene what it is, so adding another band leaves its labels alone."""
    bands = _bands(parts)
    return [bands[band] for band in _true_colour(list(parts))] if parts else []


def is_metadata(path: str) -> bool:
    return path.lower().endswith("_mtl.txt") or _is_sentinel_metadata(path)


def describe_product(parts: Sequence[str], read: Callable[[str], bytes]) -> Product:
    bands, true_colour = _bands(parts), _true_colour(list(parts))
    name, metadata = basename(bands[true_colour[0]]), bands.pop(METADATA, "")
    try:
        if LANDSAT.fullmatch(name):
            return _landsat(name.upper(), bands, true_colour, read(metadata).decode("latin-1") if metadata else "")

        when = SENTINEL_TIME.search(name)
        # Uploads share a folder, which may then hold the metadata of other products.
        for metadata in filter(_is_sentinel_metadata, parts):
            facts = sentinel.read_metadata(read(metadata))
            if not (when and facts.images) or when[0] in facts.images:
                taken = _time(facts.start) or (when and _time(when[1]))
                return Product(
                    f"Sentinel-2 level {facts.level}", bands, true_colour, taken, facts.scaling, facts.properties
                )
    except ValueError as error:
        raise InputError(_("%(name)s is damaged: %(cause)s.", name=metadata, cause=error)) from error
    return Product("Sentinel-2" if "B04" in bands else "", bands, true_colour, when and _time(when[1]))


def _landsat(name: str, bands: dict[str, str], true_colour: tuple[str, ...], metadata: str) -> Product:
    # A level-2 file repeats level 1's keys after its own, so the first of each counts.
    facts = dict(reversed(re.findall(r'^\s*(\w+) = "?([^"\r\n]*)', metadata, re.M)))
    level = name[6]
    # Level 1 is not yet corrected for the height of the sun, which would make winter darker than summer.
    sun = sin(radians(max(float(facts.get("SUN_ELEVATION", 90)), 5))) if level == "1" else 1

    scaling = {}
    for band in bands:
        scale, offset = (facts.get(f"REFLECTANCE_{part}_BAND_{band[1:]}") for part in ("MULT", "ADD"))
        if scale and offset:
            scaling[band] = float(scale) / sun, float(offset) / sun

    day = facts.get("DATE_ACQUIRED") or name[17:25]
    taken = _time(f"{day}T{facts.get('SCENE_CENTER_TIME', '00')[:8]}")
    cloud = float(facts.get("CLOUD_COVER", -1))  # -1 where it is not known
    properties: dict[str, str | float] = {"platform": f"landsat-{name[3]}"}
    if 0 <= cloud <= 100:
        properties["eo:cloud_cover"] = cloud
    return Product(f"Landsat {name[3]} level {level}", bands, true_colour, taken, scaling, properties)


def _is_sentinel_metadata(path: str) -> bool:
    return bool(sentinel.METADATA_FILE.fullmatch(basename(path)))


def _match(path: str) -> re.Match[str] | None:
    name = basename(path)
    return LANDSAT.fullmatch(name) or BY_BAND_NAME.fullmatch(name)


def _band(path: str) -> str:
    found = _match(path)
    return found["band"].upper().removeprefix("SR_") if found else ""


def _metres(path: str) -> int:
    found = _match(path)
    return int(found.groupdict().get("metres") or 0) if found else 0


def _bands(parts: Iterable[str]) -> dict[str, str]:
    """Each band's finest file."""
    finest = {_band(path): path for path in sorted(parts, key=_metres, reverse=True)}
    return {band: finest[band] for band in sorted(finest) if band}


def _true_colour(parts: list[str]) -> tuple[str, ...]:
    choices = [("RED", "GREEN", "BLUE"), ("B04", "B03", "B02")]
    if LANDSAT.fullmatch(name := basename(parts[0])):
        choices = [("B4", "B3", "B2") if name[3] in "89" else ("B3", "B2", "B1")]
    return next((choice for choice in choices if set(choice) <= set(_bands(parts))), ())


def _time(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text).replace(tzinfo=UTC)
    except ValueError:
        return None
