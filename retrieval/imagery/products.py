"""Products that come as one file for each band, such as Landsat's and Sentinel-2's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import radians, sin
from pathlib import PurePosixPath

RASTER = r"\.(?:tiff?|jp2)"
LANDSAT = re.compile(rf"(?P<product>L[COTEM]0\d_L\w+?_(?:T[12]|RT))_(?P<band>\w+)(?:{RASTER}|(?<=MTL)\.txt)", re.I)
BY_BAND_NAME = re.compile(
    rf"(?:(?P<product>.+?)[_.-])?(?P<band>B\d\d|B8A|TCI|SCL|AOT|WVP|red|green|blue|nir)(?:_\d\dm)?"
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


def group_band_files(paths: Iterable[str]) -> dict[str, list[str]]:
    """The products among the files of one folder, by name. Without red, green and blue, files stay apart."""
    groups = defaultdict(list)
    for path in map(PurePosixPath, paths):
        if found := _match(path.name):
            name = (found["product"] or "bands") + (found.groupdict().get("copy") or "")
            groups[str(path.parent / name)].append(str(path))

    # Two files for one band are two scenes that are only named alike.
    return {name: parts for name, parts in groups.items() if _true_colour(parts) and len(_bands(parts)) == len(parts)}


def defining_files(parts: Sequence[str]) -> list[str]:
    """The true-colour files. They make a scene what it is, so adding another band leaves its labels alone."""
    bands = _bands(parts)
    return [bands[band] for band in _true_colour(list(parts))] if parts else []


def metadata_file(parts: Iterable[str]) -> str | None:
    return _bands(parts).get(METADATA)


def describe_product(parts: list[str], metadata: str) -> Product:
    """`metadata` is the text of Landsat's MTL file, if there is one."""
    bands = {band: path for band, path in _bands(parts).items() if band != METADATA}
    name = PurePosixPath(parts[0]).name
    if LANDSAT.fullmatch(name):
        return _landsat(name.upper(), bands, _true_colour(parts), metadata)

    when = SENTINEL_TIME.search(name)
    return Product("Sentinel-2" if "B04" in bands else "", bands, _true_colour(parts), when and _time(when[1]))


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
    return Product(f"Landsat {name[3]} level {level}", bands, true_colour, taken, scaling)


def _match(name: str) -> re.Match[str] | None:
    return LANDSAT.fullmatch(name) or BY_BAND_NAME.fullmatch(name)


def _bands(parts: Iterable[str]) -> dict[str, str]:
    found = ((_match(PurePosixPath(path).name), path) for path in sorted(parts))
    return {match["band"].upper().removeprefix("SR_"): path for match, path in found if match}


def _true_colour(parts: list[str]) -> tuple[str, ...]:
    choices = [("RED", "GREEN", "BLUE"), ("B04", "B03", "B02")]
    if LANDSAT.fullmatch(name := PurePosixPath(parts[0]).name):
        choices = [("B4", "B3", "B2") if name[3] in "89" else ("B3", "B2", "B1")]
    return next((choice for choice in choices if set(choice) <= set(_bands(parts))), ())


def _time(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text).replace(tzinfo=UTC)
    except ValueError:
        return None
