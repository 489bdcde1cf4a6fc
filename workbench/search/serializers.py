from typing import Any

from rest_framework import serializers

from workbench.inputs import Id

MAX_TEXT = 2000
MAX_EXAMPLES = 50
MAX_TOP = 10_000


class SoughtInput(serializers.Serializer):
    text = serializers.CharField(default="", allow_blank=True, max_length=MAX_TEXT)
    like = serializers.ListField(child=Id(), default=list, max_length=MAX_EXAMPLES, help_text="Items to resemble.")
    examples = serializers.ListField(child=Id(), default=list, max_length=MAX_EXAMPLES, help_text="Uploaded images.")


class SearchInput(SoughtInput):
    top = serializers.IntegerField(default=20, min_value=1, max_value=MAX_TOP)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not (attrs["text"] or attrs["like"] or attrs["examples"]):
            raise serializers.ValidationError("Give a text or an example image to search by.")
        return attrs


class ResultOutput(serializers.Serializer):
    item = serializers.IntegerField()
    name = serializers.CharField()
    score = serializers.FloatField(help_text="From 0 to 1: the sum of the parts.")
    parts = serializers.DictField(child=serializers.FloatField(), help_text="`text`, `example` and `labels`.")
    image = serializers.CharField()


class SearchOutput(serializers.Serializer):
    results = ResultOutput(many=True)
    notice = serializers.CharField(allow_null=True, help_text="Says so if the text was cut.")


class ExampleInput(serializers.Serializer):
    image = serializers.FileField()


class ExampleOutput(serializers.Serializer):
    id = serializers.IntegerField()
