"""A mention's conditions in words."""

from collections.abc import Callable, Mapping
from typing import Any

from django import template

from retrieval.wording import _
from workbench.reports.spans import span_in_words
from workbench.wording import translated

register = template.Library()


@register.filter
def dates(conditions: Mapping[str, Any]) -> str:
    return span_in_words(conditions.get("start"), conditions.get("end"))


@register.filter
def zones(conditions: Mapping[str, Any]) -> str:
    return "; ".join(conditions.get("zones", ()))


@register.filter
def circumstances(conditions: Mapping[str, Any]) -> str:
    """As a person may type them too: "crop: maize, wheat; humidity: above 80". It is read back, so it stays English."""
    return _circumstances(conditions, str)


@register.filter
def in_words(conditions: Mapping[str, Any]) -> list[str]:
    return list(filter(None, [dates(conditions), zones(conditions), _circumstances(conditions, translated)]))


def _circumstances(conditions: Mapping[str, Any], say: Callable[[str], str]) -> str:
    attributes = (f"{column}: {', '.join(values)}" for column, values in conditions.get("attributes", {}).items())
    ranges = (f"{column}: {say(_bounds(*ends))}" for column, ends in conditions.get("ranges", {}).items())
    return "; ".join([*attributes, *ranges])


def _bounds(least: float | None, most: float | None) -> str:
    if most is None:
        return _("above %(least)s", least=f"{least:.15g}")
    if least is None:
        return _("below %(most)s", most=f"{most:.15g}")
    return _("%(start)s to %(end)s", start=f"{least:.15g}", end=f"{most:.15g}")
