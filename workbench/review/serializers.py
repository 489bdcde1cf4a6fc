from typing import Any

from rest_framework import serializers

from labeling.consensus import Cause, Source
from workbench.inputs import Id
from workbench.review.disputes import explained
from workbench.review.unusable import with_votes

MAX_NOTE = 2000
MAX_CASES, MAX_IDS = 24, 500


class VerdictInput(serializers.Serializer):
    verdict = serializers.ChoiceField(["yes", "no"])
    in_all_classes = serializers.BooleanField(default=False, help_text="With a no: it is none of the class set.")
    note = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_NOTE, help_text="For those who voted otherwise, or flagged it."
    )
    example = serializers.BooleanField(default=False, help_text="Also show it beside the guideline, with the note.")


class RulingInput(VerdictInput):
    item = Id()


class RulingOutput(serializers.Serializer):
    item = serializers.IntegerField(source="tally.item_id")
    name = serializers.CharField(source="tally.item.name")
    match = serializers.BooleanField(source="tally.match", allow_null=True)
    source = serializers.CharField(source="tally.source", help_text=f"One of {', '.join(Source)}, or empty.")  # type: ignore[assignment]
    ruling = serializers.IntegerField(source="ruling.id", default=None, help_text="The id by which to undo this.")


class VoteOutput(serializers.Serializer):
    person = serializers.CharField(source="person.name")
    verdict = serializers.CharField()
    set_aside = serializers.BooleanField()


class NeighbourOutput(serializers.Serializer):
    item = serializers.IntegerField(source="item_id")
    name = serializers.CharField(source="item.name")
    image = serializers.CharField(source="item.image_url")
    match = serializers.BooleanField()
    source = serializers.CharField()  # type: ignore[assignment]


class SubjectOutput(serializers.Serializer):
    """What every row about a tally says."""

    item = serializers.IntegerField(source="tally.item_id")
    name = serializers.CharField(source="tally.item.name")
    image = serializers.CharField(source="tally.item.image_url")
    query = serializers.IntegerField(source="tally.query_id")
    query_text = serializers.CharField(source="tally.query.text")


class DisputeList(serializers.ListSerializer):
    def to_representation(self, data: Any) -> Any:
        return super().to_representation(explained(data))


class DisputeOutput(SubjectOutput):
    id = serializers.IntegerField(source="tally.id")
    yes = serializers.IntegerField(source="tally.yes")
    no = serializers.IntegerField(source="tally.no")
    cause = serializers.ChoiceField([cause.value for cause in Cause])
    why = serializers.CharField(help_text="The cause, as a sentence.")
    twin = NeighbourOutput(allow_null=True, help_text="The near-identical image, where that is the cause.")

    class Meta:
        list_serializer_class = DisputeList


class DisputeVotesOutput(serializers.Serializer):
    votes = VoteOutput(many=True)


class FlagInput(serializers.Serializer):
    task = Id()
    comment = serializers.CharField(default="", allow_blank=True, max_length=MAX_NOTE)


class FlagOutput(SubjectOutput):
    id = serializers.IntegerField()
    person = serializers.CharField(source="person.name")
    comment = serializers.CharField()
    created = serializers.DateTimeField()


class OwnFlagOutput(FlagOutput):
    match = serializers.BooleanField(allow_null=True, help_text="The expert's answer, once there is one.")
    note = serializers.CharField(allow_null=True)


class GuidelineExampleOutput(SubjectOutput):
    match = serializers.BooleanField(source="tally.ruling")
    note = serializers.CharField()


class AgainstOutput(SubjectOutput):
    id = serializers.IntegerField()
    verdict = serializers.CharField(help_text="Your vote.")
    match = serializers.BooleanField()
    note = serializers.CharField()
    expert = serializers.CharField(source="expert.name")
    created = serializers.DateTimeField()
    is_new = serializers.BooleanField()


class ReadInput(serializers.Serializer):
    rulings = serializers.ListField(child=Id(), max_length=MAX_IDS)


class DocketInput(serializers.Serializer):
    count = serializers.IntegerField(default=10, min_value=1, max_value=MAX_CASES)
    show = serializers.ChoiceField(
        ["disputes", "flags"], default="disputes", help_text="`flags` has the flagged items that are not in dispute."
    )
    query = Id(required=False, help_text="Only this query's.")
    without = serializers.ListField(child=Id(), default=list, max_length=MAX_IDS, help_text="Disputes to pass over.")


class ChoiceOutput(serializers.Serializer):
    query = serializers.IntegerField(source="query.id")
    query_text = serializers.CharField(source="query.text")
    guideline = serializers.CharField(source="query.guideline")
    votes = VoteOutput(many=True)
    ruling = serializers.BooleanField(allow_null=True)


class CaseOutput(serializers.Serializer):
    dispute = DisputeOutput(source="about")
    choices = ChoiceOutput(many=True, help_text="Its query, or all those of its class set.")
    flags = FlagOutput(many=True)
    nearest_matches = NeighbourOutput(many=True, source="precedents.matches")
    nearest_rejected = NeighbourOutput(many=True, source="precedents.rejected")
    date = serializers.DateField(source="context.day", allow_null=True)
    place = serializers.ListField(
        child=serializers.FloatField(), source="context.place", allow_null=True, help_text="Longitude and latitude."
    )
    zones = serializers.ListField(child=serializers.CharField(), source="context.zones")
    facts = serializers.DictField(child=serializers.CharField(), source="context.facts")


class DocketOutput(serializers.Serializer):
    cases = CaseOutput(many=True)
    disputes = serializers.IntegerField(help_text="How many are open. An item counts once in a class set.")
    flags = serializers.IntegerField(help_text="How many flagged items are open, and not in dispute.")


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
