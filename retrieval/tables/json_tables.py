"""JSON Lines, a JSON list of rows, and GeoJSON. GDAL is not used: it would follow a `crs` link."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from retrieval.errors import InputError
from retrieval.tables.cells import MAX_ROWS, Cells, check_size, from_objects
from retrieval.tables.decoding import decode
from retrieval.tables.geometries import LONGITUDE_LATITUDE, from_geojson, named_crs
from retrieval.wording import _

BETWEEN = re.compile(r"(?:[\s,\x1e]+|```\w*|//[^\n]*)*+")


def read_json(data: bytes) -> Cells:
    try:
        return _read(*decode(data))
    except RecursionError:
        raise InputError(_("The JSON is nested too deeply.")) from None


def _read(text: str, notes: tuple[str, ...]) -> Cells:
    values = list(islice(json_values(re.sub(r"\r\n?", "\n", text)), MAX_ROWS + 1))
    check_size(len(values))
    lines, objects = [line for line, _ in values], [value for _, value in values]

    crs = None
    if len(objects) == 1 and isinstance(whole := objects[0], dict) and isinstance(whole.get("features"), list):
        crs, objects = whole.get("crs"), [whole["features"]]
    if len(objects) == 1 and isinstance(objects[0], list):
        lines, objects = list(range(1, len(objects[0]) + 1)), objects[0]

    for line, fields in zip(lines, objects, strict=True):
        if not isinstance(fields, dict):
            raise InputError(_('Row %(line)s is not a JSON object, such as {"file": "a.jpg"}.', line=line))
    if not any("geometry" in fields and ("properties" in fields or "type" in fields) for fields in objects):
        return from_objects([_flat(fields) for fields in objects], lines, notes=notes)

    geometries = [from_geojson(feature.get("geometry"), line) for line, feature in zip(lines, objects, strict=True)]
    return from_objects(list(map(_properties, objects)), lines, geometries=geometries, crs=_crs(crs), notes=notes)


def json_values(text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the text, with the line on which it starts."""
    decoder, line, start, end = json.JSONDecoder(strict=False), 1, 0, 0
    while (position := BETWEEN.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, start = line + text.count("\n", start, position), position
        try:
            value, end = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(
                _(
                    "Line %(line)s is not valid JSON at column %(column)s: %(cause)s.",
                    line=error.lineno,
                    column=error.colno,
                    cause=error.msg,
                )
            ) from None
        except ValueError:
            raise InputError(_("The JSON on line %(line)s has a number with thousands of digits.", line=line)) from None
        yield line, value


def _flat(fields: dict[str, Any]) -> dict[str, Any]:
    """An object inside a row gives a column for each of its fields."""
    flat: dict[str, Any] = {}
    for key, value in fields.items():
        if isinstance(value, dict) and "coordinates" not in value:
            flat |= {f"{key}.{inner}": held for inner, held in value.items()}
        else:
            flat[key] = value
    return flat


def _properties(feature: dict[str, Any]) -> dict[str, Any]:
    properties = feature.get("properties")
    own_id = {"id": feature["id"]} if "id" in feature else {}
    return own_id | _flat(properties if isinstance(properties, dict) else {})


def _crs(member: Any) -> Any:
    match member:
        case None:
            return None
        case {"properties": {"name": str(name)}} if name.upper().endswith("CRS84"):
            return named_crs(LONGITUDE_LATITUDE)
        case {"properties": {"name": str(name)}}:
            return named_crs(name)
    raise InputError(_("The GeoJSON's crs is a link, which is not followed. Save it in longitude and latitude."))
