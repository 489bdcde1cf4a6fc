"""When and where a camera says that a photo was taken."""

from datetime import UTC, datetime
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base


def time_taken(exif: Image.Exif) -> datetime | None:
    """A camera that gives no offset is taken to run on UTC."""
    tags = _directory(exif, IFD.Exif)
    text = f"{tags.get(Base.DateTimeOriginal)}{tags.get(Base.OffsetTimeOriginal, '')}".strip("\0 :")
    try:
        when = datetime.fromisoformat(text.replace(":", "-", 2))
        return when.astimezone(UTC) if when.tzinfo else when.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def place_taken(exif: Image.Exif) -> dict[str, Any] | None:
    """A GeoJSON point. A camera with no fix writes zeros."""
    tags = _directory(exif, IFD.GPSInfo)
    try:
        longitude = _degrees(tags[GPS.GPSLongitude], is_negative=tags[GPS.GPSLongitudeRef].startswith("W"))
        latitude = _degrees(tags[GPS.GPSLatitude], is_negative=tags[GPS.GPSLatitudeRef].startswith("S"))
    except (KeyError, TypeError, ValueError, AttributeError):
        return None

    is_a_place = abs(longitude) <= 180 and abs(latitude) <= 90 and (longitude or latitude)
    return {"type": "Point", "coordinates": [longitude, latitude]} if is_a_place else None


def _directory(exif: Image.Exif, which: IFD) -> dict[int, Any]:
    try:
        return exif.get_ifd(which)
    except Exception:  # Damaged EXIF is common, and is no reason to lose the photo.
        return {}


def _degrees(parts: Any, *, is_negative: bool) -> float:
    degrees, minutes, seconds = map(float, parts)
    return round((degrees + minutes / 60 + seconds / 3600) * (-1 if is_negative else 1), 7)
