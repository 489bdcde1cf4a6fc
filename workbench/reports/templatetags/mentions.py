"""A mention's conditions in words."""

from collections.abc import Mapping
from typing import Any

from django import template

register = template.Library()


@register.filter
def dates(conditions: Mapping[str, Any]) -> str:
    start, end = conditions.get("start"), conditions.get("end")
    if start and end:
        return str(start) if start == end else f"{start} to {end}"
    return f"from {start}" if start else f"until {end}" if end else ""


@register.filter
def zones(conditions: Mapping[str, Any]) -> str:
    return "; ".join(conditions.get("zones", ()))


@register.filter
def circumstances(conditions: Mapping[str, Any]) -> str:
    """As a person may type them too: "crop: maize, wheat; humidity: above 80"."""
    attributes = (f"{column}: {', '.join(values)}" for column, values in conditions.get("attributes", {}).items())
    ranges = (f"{column}: {_bounds(*ends)}" for column, ends in conditions.get("ranges", {}).items())
    return "; ".join([*attributes, *ranges])


@register.filter
def in_words(conditions: Mapping[str, Any]) -> list[str]:
    return [words for part in (dates, zones, circumstances) if (words := part(conditions))]


def _bounds(least: float | None, most: float | None) -> str:
    if most is None:
        return f"above {least:.15g}"
    return f"below {most:.15g}" if least is None else f"{least:.15g} to {most:.15g}"
