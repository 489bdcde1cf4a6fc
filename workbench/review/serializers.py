from rest_framework import serializers

from workbench.inputs import Id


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
