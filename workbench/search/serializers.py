from typing import Any

from django.utils.translation import gettext
from rest_framework import serializers

from workbench.inputs import Id
from workbench.search.conditions import MAX_CONTEXTS, ConditionsInput, Number

MAX_TEXT = 2000
MAX_EXAMPLES = 50
MAX_TOP = 10_000


class Examples(serializers.ListField):
    def __init__(self, help_text: str) -> None:
        super().__init__(child=Id(), default=list, max_length=MAX_EXAMPLES, help_text=help_text)


class LookInput(serializers.Serializer):
    text = serializers.CharField(default="", allow_blank=True, max_length=MAX_TEXT)
    like = Examples("Items to resemble.")
    unlike = Examples("Items not to resemble.")
    examples = Examples("Uploaded images to resemble.")


class SoughtInput(LookInput):
    point = serializers.ListField(
        child=Number(min_value=-360, max_value=360),
        required=False,
        min_length=2,
        max_length=2,
        help_text="Longitude and latitude. The image there joins `like`.",
    )
    filters = ConditionsInput(required=False, help_text="Only items that meet all of these.")
    context = ConditionsInput(  # type: ignore[assignment]
        many=True,
        required=False,
        max_length=MAX_CONTEXTS,  # type: ignore[call-arg]
        help_text="Soft evidence: an item scores by the one that it fits best. Without it, the text is read for one.",
    )


class TopInput(serializers.Serializer):
    top = serializers.IntegerField(default=20, min_value=1, max_value=MAX_TOP)
    rerank = serializers.BooleanField(default=False, help_text="With routed experts. Slow without a GPU.")


class SearchInput(SoughtInput, TopInput):
    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not asks_something(attrs):
            raise serializers.ValidationError(
                gettext("Give a text, an example image, a point or a filter to search by.")
            )
        return attrs


def asks_something(sought: dict[str, Any]) -> bool:
    return any(sought.get(name) for name in ("text", "like", "examples", "point", "filters", "context"))


class MapInput(SoughtInput):
    box = serializers.ListField(
        child=Number(), required=False, min_length=4, max_length=4, help_text="West, south, east and north."
    )


class ResultOutput(serializers.Serializer):
    item = serializers.IntegerField()
    name = serializers.CharField()
    image = serializers.CharField()
    score = serializers.FloatField(help_text="From 0 to 1: the sum of the parts.")
    parts = serializers.DictField(
        child=serializers.FloatField(),
        help_text="Of `text`, `example`, `unlike`, `date`, `place`, `attributes`, `weather`, `reports` and `labels`.",
    )
    why = serializers.ListField(child=serializers.CharField(), help_text="The parts in words.")
    box = serializers.ListField(
        child=serializers.FloatField(),
        allow_null=True,
        help_text="The scale that won, unless it is the whole image: left, top, width and height, as shares of it.",
    )
    label = serializers.BooleanField(allow_null=True)  # type: ignore[assignment]
    captions = serializers.JSONField(help_text="Up to five, each with its `text`, `model` and `review_state`.")
    footprint = serializers.JSONField(allow_null=True, help_text="GeoJSON.")
    date = serializers.DateField(allow_null=True)


class ReadingOutput(serializers.Serializer):
    was = serializers.CharField()
    now = serializers.CharField()
    is_still = serializers.BooleanField(help_text="What is sought is that nothing changed.")


class SearchOutput(serializers.Serializer):
    results = ResultOutput(many=True)
    notice = serializers.CharField(allow_null=True, help_text="Says so if the text was cut, or a name is not known.")
    look = serializers.CharField(help_text="The text, less the dates and zones that were read from it.")
    reading = ReadingOutput(allow_null=True, help_text="For pairs. To correct it, search for `WAS -> NOW`.")
    filters = ConditionsInput(help_text="For pairs, with the dates that were read from the text.")
    like = serializers.ListField(child=serializers.IntegerField(), help_text="With the item at `point`.")
    context = ConditionsInput(many=True)  # type: ignore[assignment]


class ExampleInput(serializers.Serializer):
    image = serializers.FileField()


class ExampleOutput(serializers.Serializer):
    id = serializers.IntegerField()
