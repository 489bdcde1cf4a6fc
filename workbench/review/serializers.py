from typing import Any

from rest_framework import serializers

from workbench.inputs import Id
from workbench.review.unusable import with_votes


class VerdictInput(serializers.Serializer):
    verdict = serializers.ChoiceField(["yes", "no"])


class RulingInput(VerdictInput):
    item = Id()


class VoteOutput(serializers.Serializer):
    person = serializers.CharField(source="person.name")
    verdict = serializers.CharField()


class DisputeOutput(serializers.Serializer):
    id = serializers.IntegerField()
    item = serializers.IntegerField(source="item_id")
    name = serializers.CharField(source="item.name")
    image = serializers.CharField(source="item.image_url")
    query = serializers.IntegerField(source="query_id")
    query_text = serializers.CharField(source="query.text")
    yes = serializers.IntegerField()
    no = serializers.IntegerField()


class DisputeVotesOutput(serializers.Serializer):
    votes = VoteOutput(many=True)


class MarkOutput(serializers.Serializer):
    person = serializers.CharField(source="person.name")
    query = serializers.IntegerField(source="query_id")
    query_text = serializers.CharField(source="query.text")


class UnusableList(serializers.ListSerializer):
    def to_representation(self, data: Any) -> Any:
        return super().to_representation(with_votes(data))


class UnusableOutput(serializers.Serializer):
    item = serializers.IntegerField(source="item.id")
    name = serializers.CharField(source="item.name")
    image = serializers.CharField(source="item.image_url")
    votes = MarkOutput(many=True, help_text="Who said so.")

    class Meta:
        list_serializer_class = UnusableList
