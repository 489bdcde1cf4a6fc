"""Checks filters and context as they come from the API, a page's address or the command line."""

import json
from collections.abc import Mapping
from math import isfinite
from typing import Any

import shapely
from django.utils.translation import gettext
from rest_framework import serializers

from retrieval.context.conditions import Conditions

MAX_NAME = 500
MAX_VALUES = 1000
MAX_COLUMNS = 50
MAX_CORNERS = 10_000
MAX_CONTEXTS = 500


class Name(serializers.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=MAX_NAME, **kwargs)


class Names(serializers.ListField):
    """One name will do for a list of one."""

    child = Name()

    def to_internal_value(self, data: Any) -> list[str]:
        return super().to_internal_value(data if isinstance(data, list) else [data])


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        return number if isfinite(number) else self.fail("invalid")


class ByColumn(serializers.DictField):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        columns = super().to_internal_value(data)
        if len(columns) > MAX_COLUMNS:
            raise serializers.ValidationError(gettext("Name at most %(most)s columns.") % {"most": MAX_COLUMNS})
        return {Name().run_validation(column): value for column, value in columns.items()}


class ConditionsInput(serializers.Serializer):
    start = serializers.DateField(required=False, allow_null=True)
    end = serializers.DateField(required=False, allow_null=True, help_text="Both days count.")
    zones = Names(required=False, max_length=MAX_VALUES, help_text="Any of these zones or fields.")
    region = serializers.DictField(required=False, allow_null=True, help_text="A GeoJSON polygon or point.")
    attributes = ByColumn(
        child=Names(min_length=1, max_length=MAX_VALUES), required=False, help_text="By column: any of these values."
    )
    ranges = ByColumn(
        child=serializers.ListField(child=Number(allow_null=True), min_length=2, max_length=2),
        required=False,
        help_text="By column: the least and the most. Either may be null.",
    )
    words = serializers.CharField(
        required=False, allow_blank=True, max_length=200, help_text="Only as a filter: one caption has all of these."
    )

    def to_internal_value(self, data: Any) -> Any:
        """A key that was misspelt and passed over would be a filter that silently keeps everything."""
        if isinstance(data, Mapping) and (unknown := set(data) - set(self.fields)):
            keys = {"name": ascii(min(unknown)), "known": ", ".join(self.fields)}
            message = gettext("There is no key %(name)s. The keys are %(known)s.") % keys
            raise serializers.ValidationError({"non_field_errors": [message]})
        return super().to_internal_value(data)

    def validate_region(self, region: dict[str, Any] | None) -> dict[str, Any] | None:
        if not region:
            return None

        shape = shapely.from_geojson(json.dumps(region), on_invalid="ignore")
        if shape is None or shape.is_empty:
            raise serializers.ValidationError(gettext("This is not a GeoJSON geometry."))
        corners = shapely.get_coordinates(shape)
        if len(corners) > MAX_CORNERS or not (abs(corners) <= (360, 90)).all():
            raise serializers.ValidationError(
                gettext("Give at most %(most)s corners, as longitude and latitude.") % {"most": f"{MAX_CORNERS:,}"}
            )
        return json.loads(shapely.to_geojson(shapely.force_2d(shape)))

    def validate_ranges(self, ranges: dict[str, list[float | None]]) -> dict[str, list[float | None]]:
        for column, (least, most) in ranges.items():
            if (least, most) == (None, None) or (least is not None and most is not None and least > most):
                raise serializers.ValidationError(
                    gettext("Give %(column)s a least value, a most, or both in that order.") % {"column": column}
                )
        return ranges

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        conditions = Conditions(**attrs)
        if conditions.start and conditions.end and conditions.start > conditions.end:
            raise serializers.ValidationError(gettext("The dates end before they start."))
        if conditions.words and self.field_name != "filters":
            raise serializers.ValidationError(gettext("A caption’s words can only be a filter."))
        return conditions.as_json()


def with_term(conditions: Mapping[str, Any], name: str, value: str | tuple[str, str]) -> dict[str, Any]:
    """Adds `date`, `zone`, `words` or a column, as a form or a command gives it. A pair is a range, maybe open."""
    if isinstance(value, tuple):
        least, most = (end or None for end in value)
        if name == "date":
            return {**conditions, "start": least, "end": most}
        return {**conditions, "ranges": {**conditions.get("ranges", {}), name: [least, most]}}

    if name == "date":
        return {**conditions, "start": value, "end": value}
    if name == "words":
        return {**conditions, "words": f"{conditions.get('words', '')} {value}".strip()}
    if name == "zone":
        return {**conditions, "zones": list(dict.fromkeys([*conditions.get("zones", ()), value]))}
    attributes = conditions.get("attributes", {})
    return {**conditions, "attributes": {**attributes, name: list(dict.fromkeys([*attributes.get(name, ()), value]))}}
